// The driver's verbs. The driver owns the agents that it opens, because the SDK's server cannot close one.
import { randomUUID } from 'node:crypto'

/** @typedef {(args: any) => unknown} Verb */

/** @param {{type: string, text?: string}[]} blocks */
const textOf = (blocks) => blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('')

/**
 * @param {any} ctx
 * @param {{cwd: string, agentOptions: object}} config
 */
export function createVerbs(ctx, { cwd, agentOptions }) {
  /** @type {Map<string, Promise<any>>} */
  const handles = new Map()

  /** @param {string} name */
  function service(name) {
    const found = ctx.get(name)
    if (!found) throw new Error(`this profile has no ${name} service`)
    return found
  }

  /** The host remembers the logs that it last parsed; without them it has to read the file. */
  function coldStore() {
    const store = service('sessionPersistence')
    store.coldLogMemo.clear()
    return store
  }

  /** @param {string} id @param {boolean} create */
  async function openHandle(id, create) {
    const stored = await coldStore().stat(id)
    if (!stored && create) return ctx.agents.create({ sessionId: id, meta: { cwd }, agentOptions })
    return ctx.agents.resume({ resumeSessionId: id, agentOptions })
  }

  /** The live agent, resumed from disk if need be. @param {string} id */
  async function agentOf(id, create = false) {
    if (!handles.has(id)) {
      const live = ctx.agents.get(id)
      if (live) return live
      const opening = openHandle(id, create)
      handles.set(id, opening)
      opening.catch(() => handles.delete(id))
    }
    return (await handles.get(id)).agent
  }

  /** Wait out the turn, its subagents and the turns that they wake. @param {any} agent */
  async function settle(agent) {
    do await agent.whenIdle()
    while ((await ctx.get('subagents')?.waitForChildren(agent)) || agent.status !== 'idle')
  }

  /** @type {Record<string, Verb>} */
  const verbs = {
    async open({ session, create }) {
      await agentOf(session, create)
    },

    async close({ session }) {
      const handle = await handles.get(session)
      await handle?.dispose()
      handles.delete(session)
    },

    async prompt({ session, text, attachments = [] }) {
      const agent = await agentOf(session, true)
      const content = [{ type: 'text', text }, ...attachments]
      const firstSeq = agent.session.seq
      agent.followup({ id: randomUUID(), role: 'user', content, source: { kind: 'user' } })
      await settle(agent)
      /** @type {any[]} */
      const events = agent.session.snapshotEvents(firstSeq)
      const reason = events.findLast((event) => event.type === 'turn/end')?.data.reason
      const answer = events.findLast((event) => event.type === 'assistant/message')?.data.message
      return { firstSeq, finishReason: reason?.kind, error: reason?.error, text: textOf(answer?.content ?? []) }
    },

    async command({ session, line, attachments = [] }) {
      const agent = await agentOf(session, true)
      const done = await service('commands').execute(agent, line, attachments, new AbortController().signal)
      return done?.result ?? { kind: 'unknown' }
    },

    async flush({ session }) {
      return ctx.sessions.flush((await agentOf(session)).session)
    },
  }

  /** Own an agent that was made elsewhere, so that `close` can dispose of it. @param {string} id @param {object} handle */
  const adopt = (id, handle) => void handles.set(id, Promise.resolve(handle))
  return Object.assign(new Map(Object.entries(verbs)), { adopt, agentOf, agentOptions, coldStore, service, textOf })
}
