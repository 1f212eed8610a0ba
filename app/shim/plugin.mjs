// The plugin: it registers what the manifest lists, passes each request to the engine, and does as told.
import { Engine } from './engine.mjs'
import { handBack } from './inbox.mjs'
import manifest from './manifest.json' with { type: 'json' }
import { isQuiet, noteQuiet } from './quiet.mjs'
import { causeOf, UnsavedError, Writer } from './writer.mjs'

/** @import { Agent, Context, Reply } from './types.js' */

export const name = 'dsh-ebb'
export const inject = ['sessions', 'tools']

// A log that keeps moving, or an engine that keeps asking for more, must not hold a step for ever.
const MAX_ROUNDS = 25

/** @param {Context} ctx @param {unknown} config */
export async function apply(ctx, config) {
  await start(ctx, () => config)
}

/**
 * @param {Context} ctx
 * @param {() => any} currentConfig read for each request, so that a saved change applies at once
 * @param {boolean} [isScripted] whether a program waits for the model's last answer
 */
export async function start(ctx, currentConfig, isScripted = false) {
  const { appendPluginRecord } = await ctx.get('loader').import('@deepseek-ai/dsh-session')
  const engine = new Engine()
  const writer = new Writer(ctx.sessions, appendPluginRecord)

  /** @returns {'en' | 'zh'} */
  function language() {
    const chosen = currentConfig()?.language
    if (chosen === 'en' || chosen === 'zh') return chosen
    const preference = ctx.get('settings')?.describe().find((/** @type {any} */ row) => row.ns === 'locale')
    const locale = preference?.value?.preference ?? Intl.DateTimeFormat().resolvedOptions().locale
    return locale.startsWith('zh') ? 'zh' : 'en'
  }

  /** @param {unknown} error @param {'en' | 'zh'} tongue */
  function explain(error, tongue) {
    const phrase = manifest.phrases[error instanceof UnsavedError ? 'unsaved' : 'engineDown']
    return phrase[tongue].replace('{cause}', () => causeOf(error))
  }

  /** @param {Agent} agent */
  function factsOf(agent) {
    const compaction = ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? ctx.get('compaction')
    return {
      logFormat: agent.session.header.version,
      hasPluginRecords: typeof appendPluginRecord === 'function',
      hasPersistence: ctx.get('sessionPersistence') !== undefined,
      isSubagent: agent.session.header.origin === 'subagent',
      isScripted: isScripted || ctx.get('headlessStartup') !== undefined,
      canRead: ctx.tools.get('shake_read', agent) !== undefined,
      canCompress: ctx.tools.get('compress', agent) !== undefined,
      compaction: compaction?.config ?? null,
    }
  }

  /**
   * Asks the engine and appends its answer, unless the log has moved meanwhile. The caller saves.
   * @param {Agent} agent @param {object} request @param {AbortSignal} signal
   * @param {(reply: Reply) => void} [onReply] hears each round's answer @returns {Promise<Reply>}
   */
  async function exchange(agent, request, signal, onReply) {
    const { session } = agent
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const config = currentConfig()
      const reply = await unlessAborted(engine.ask({ ...request, config, facts: factsOf(agent) }, session), signal)
      noteQuiet(session, reply, config)
      onReply?.(reply)
      if (!reply.writes) return reply
      if (session.seq !== reply.seq) continue
      const outcome = writer.append(session, reply)
      if (!outcome.again) return outcome
    }
    throw new Error('the session kept changing')
  }

  /**
   * An exchange inside a turn. A broken engine leaves the turn alone; only a failed save stops it.
   * @param {{ agent: Agent, signal: AbortSignal }} hook @param {{ op: string, code?: string }} request
   * @returns {Promise<Partial<Reply>>}
   */
  async function consult({ agent, signal }, request) {
    let reply = {}
    /** @type {Reply['prompts']} Kept apart, so that a round that fails cannot take them with it. */
    let prompts
    if (engine.stalled) engine.warmUp(agent.session)
    else if (request.op === 'failure' || !isQuiet(agent.session, currentConfig()))
      reply = await exchange(agent, request, signal, round => (prompts = round.prompts))
        .catch(error => (ctx.logger.warn(causeOf(error)), {}))
    if (writer.unsaved.has(agent.session))
      await writer.save(agent.session).catch(error => Promise.reject(new Error(explain(error, language()))))
    return { ...reply, prompts }
  }

  /** @param {string} command @param {{ agent: Agent, rawInput: string, signal: AbortSignal }} call */
  async function runCommand(command, { agent, rawInput, signal }) {
    /** @param {boolean} idle */
    const run = async idle => {
      const request = { op: 'command', name: command, input: rawInput, idle, language: language() }
      const reply = await exchange(agent, request, signal)
      if (reply.writes) await writer.save(agent.session, reply.onUnsaved)
      return { kind: reply.error ? 'error' : 'success', text: reply.text }
    }
    let running
    try {
      running = agent.runMaintenance(() => run(true))
    } catch {
      running = run(false) // The idle lock throws at once while the agent is busy.
    }
    return running.catch(error => ({ kind: 'error', text: explain(error, language()) }))
  }

  /** @param {string} tool @param {unknown} args @param {{ agent?: Agent, signal: AbortSignal }} call */
  async function runTool(tool, args, { agent, signal }) {
    if (!agent) throw new Error(`${tool} works only inside a session`)
    const reply = await exchange(agent, { op: 'tool', name: tool, arguments: args }, signal).catch(error =>
      Promise.reject(new Error(explain(error, 'en'))))
    // What is in the log decides the outcome. If it cannot be saved, the next step waits.
    if (reply.writes) await writer.save(agent.session).catch(() => {})
    if (reply.error) throw new Error(reply.text)
    return reply.text
  }

  for (const { readOnly, ...tool } of manifest.tools)
    ctx.tools.register({
      ...tool,
      isConcurrencySafe: () => readOnly,
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: (args, call) => runTool(tool.name, args, call),
    })

  ctx.inject(['commands'], scope => {
    const register = () =>
      manifest.commands.map(({ name, description, hint }) =>
        scope.get('commands').register({
          name,
          description: description[language()],
          ...(hint && { input: { hint } }),
          handler: (/** @type {any} */ call) => runCommand(name, call),
        }))
    let withdrawals = register()
    scope.on('settings/document-updated', row => {
      if (row !== name && row !== 'locale') return
      for (const withdraw of withdrawals) withdraw()
      withdrawals = register()
    })
  })

  ctx.inject(['systemPrompt'], scope => {
    /** @param {{ agent?: Agent }} request */
    const text = ({ agent }) => (ctx.tools.get('shake_read', agent) ? manifest.prompt : '')
    scope.get('systemPrompt').section({ name, order: 500, text })
  })

  ctx.on('agent/created', ({ agent }) => engine.warmUp(agent.session))
  ctx.on('agent/disposed', ({ agent }) => {
    engine.forget(agent.session)
    writer.unsaved.delete(agent.session)
  })

  // Prepended, so that we act before the host's own compaction.
  ctx.on('agent/pre-step', async (hook, next) => {
    try {
      const { prompts = [], reminder } = await consult(hook, { op: 'step' })
      hook.messages.unshift(...prompts)
      hook.signal.throwIfAborted()
      const decision = await next()
      hook.signal.throwIfAborted()
      if (!reminder || decision.kind !== 'enter') return decision
      return { ...decision, messages: [...decision.messages, reminder] }
    } catch (error) {
      handBack(hook.agent, hook.messages, hook.signal.aborted || (await writer.isFailing(hook.agent.session)))
      throw error
    }
  }, { prepend: true })

  ctx.on('agent/turn-stopping', async hook => {
    // A throw here would turn a finished turn into a failed one.
    const reply = await consult(hook, { op: 'stopping' }).catch(() => undefined)
    if (reply?.reminder && !hook.signal.aborted) hook.agent.followup(reply.reminder)
  })

  ctx.on('agent/request-error', async (hook, next) => {
    const { retry, disarm } = await consult(hook, { op: 'failure', code: hook.failure.code })
    if (disarm) ctx.get('goals')?.disarm(hook.agent)
    return retry ? { kind: 'retry' } : next()
  }, { prepend: true })

  ctx.effect(() => async () => {
    engine.close()
    for (const session of writer.unsaved) await writer.save(session).catch(error => ctx.logger.error(explain(error, 'en')))
  })
  engine.warmUp()
  return { engine, language }
}

/** @template T @param {Promise<T>} work @param {AbortSignal} signal @returns {Promise<T>} */
function unlessAborted(work, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}
