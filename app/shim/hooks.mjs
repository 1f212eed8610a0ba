// Where the plugin joins the agent loop. No failure here may end a turn, except a failed save.
import { serviceFor } from './facts.mjs'
import { holdingInput, mendInbox, mendInput, putBack, withdrawReminders } from './inbox.mjs'
import { causeOf } from './writer.mjs'

/** @import { Agent, Context, Hook, Link } from './types.js' */

/** @param {Context} ctx @param {Link} link */
export function joinAgentLoop(ctx, { ask, consult, writer }) {
  /** Does something that the chat can go without. An agent that is shutting down refuses most calls. @param {() => unknown} work */
  async function attempt(work) {
    try {
      return await work()
    } catch (error) {
      ctx.logger.warn(causeOf(error))
    }
  }

  /** This also has the engine replay the session before a step needs it. @param {Agent} agent */
  async function restorePrompts(agent) {
    const reply = await ask(agent, { op: 'opened' })
    if (agent.status === 'idle' && agent.session.seq === reply.seq) mendInbox(agent, reply)
  }

  /**
   * DSH's own recovery from an overflow, but keeping the last `kept` messages, where it would keep only one.
   * @param {Hook} hook @param {number} kept
   */
  async function summariseAllBut({ agent, signal }, kept) {
    serviceFor(ctx, agent, 'toolResultPruner')?.pruneSession(agent.session)
    const { nodes } = agent.session.surface
    await serviceFor(ctx, agent, 'compaction').compactRegion(nodes[1], nodes.at(-kept - 1), agent, signal)
    return true
  }

  ctx.on('agent/created', ({ agent }) => {
    attempt(() => withdrawReminders(agent))
    attempt(() => restorePrompts(agent))
  })

  ctx.on('agent/status', ({ agent, status }) => {
    if (status === 'idle') attempt(() => withdrawReminders(agent))
  })

  // Prepended, so that we act before the host's own compaction.
  ctx.on('agent/pre-step', async (hook, next) => {
    const { agent, messages, signal } = hook
    if (signal.aborted) return next()
    const { reminder } = await holdingInput(agent, messages, async () => {
      const reply = await consult(hook, { op: 'step' }, round => mendInput(messages, round))
      signal.throwIfAborted()
      return reply
    })
    try {
      const decision = await next()
      return reminder && decision.kind === 'enter' ? { ...decision, messages: [...decision.messages, reminder] } : decision
    } catch (error) {
      // DSH also saves during its own part of the step. If that save failed, put the input back so no prompt is lost.
      if (!signal.aborted && (await writer.isFailing(agent.session)) && !signal.aborted) putBack(agent, messages)
      throw error
    }
  }, { prepend: true })

  ctx.on('agent/turn-stopping', async hook => {
    await attempt(async () => {
      const { reminder } = await consult(hook, { op: 'stopping' })
      if (reminder && !hook.signal.aborted) hook.agent.followup(reminder)
    })
  })

  ctx.on('agent/request-error', async (hook, next) => {
    const { code, message } = hook.failure
    const { retry, summariseBefore } = await consult(hook, { op: 'failure', code, message })
    if (retry || (summariseBefore && (await attempt(() => summariseAllBut(hook, summariseBefore))))) return { kind: 'retry' }
    const action = await next()
    if (action?.kind === 'retry' || hook.signal.aborted) return action
    await attempt(async () => {
      const { disarm } = await consult(hook, { op: 'abandoned', code })
      if (disarm) ctx.get('goals')?.disarm(hook.agent)
    })
    return action
  }, { prepend: true })
}
