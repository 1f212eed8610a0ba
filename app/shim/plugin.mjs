// The plugin: it registers what the manifest lists, passes each request to the engine, and does as told.
import { offerCommands } from './commands.mjs'
import { Engine } from './engine.mjs'
import { Errands } from './errand.mjs'
import { explain, isClosing } from './explain.mjs'
import { factsOf, meteredTokens } from './facts.mjs'
import { joinAgentLoop } from './hooks.mjs'
import { usersLanguage } from './language.mjs'
import manifest from './manifest.json' with { type: 'json' }
import { clashWithOriginals } from './originals.mjs'
import { isQuiet, noteQuiet } from './quiet.mjs'
import { watchOpenings } from './read-ahead.mjs'
import { render, valueOf } from './results.mjs'
import { BuildError } from './runtime/building.mjs'
import { Runtime } from './runtime/index.mjs'
import { causeOf, Writer } from './writer.mjs'

/** @import { Agent, Context, Link, Reply, Request } from './types.js' */
/** @import { Language } from './language.mjs' */

export const name = 'dsh-ebb'
export const inject = ['sessions', 'tools']

// We ask again if the log grew meanwhile, or if the engine tells us to. A limit keeps that from going on for ever.
const MAX_ROUNDS = 25

/** The entry for an SDK program that lets reminders wake the model. @param {Context} ctx @param {unknown} config */
export async function apply(ctx, config) {
  await start(ctx, () => config, false)
}

/**
 * @param {Context} ctx
 * @param {() => any} currentConfig read for each request, so that a saved change applies at once
 * @param {boolean} [isSdkScripted] whether an SDK program waits for the model's last answer
 */
export async function start(ctx, currentConfig, isSdkScripted) {
  const { appendPluginRecord } = await ctx.get('loader').import('@deepseek-ai/dsh-session')
  const clash = clashWithOriginals(ctx)
  /** @type {Runtime} */
  const runtime = new Runtime(ctx.get('dshHomePath')(name), () =>
    runtime.obstacle ? ctx.logger.warn(explain(runtime.obstacle, 'en')) : engine.warmUp())
  const engine = new Engine(runtime)
  const errands = new Errands(runtime, error => ctx.logger.warn(causeOf(error)))
  const writer = new Writer(ctx.sessions, appendPluginRecord)

  /** @type {Language | undefined} */
  let pageLanguage
  const language = () => usersLanguage(ctx, currentConfig(), pageLanguage)

  /** @param {Language} ofPage */
  function notePageLanguage(ofPage) {
    const before = language()
    pageLanguage = ofPage
    if (language() !== before) renewMenu()
  }

  /** A request with all that the engine needs to decide on it. @param {Agent} agent @param {Request} request */
  function inFull(agent, request) {
    const facts = { ...factsOf(ctx, agent, isSdkScripted), hasPluginRecords: typeof appendPluginRecord === 'function' }
    const metered = request.op === 'step' && { meteredTokens: meteredTokens(ctx, agent) }
    return { ...request, config: currentConfig(), facts: { ...facts, ...metered } }
  }

  /** @type {Link['ask']} */
  const ask = (agent, request) => engine.ask(inFull(agent, request), agent.session)

  /**
   * Asks the engine and appends its answer, unless the log has moved meanwhile. The caller saves.
   * @param {Agent} agent @param {() => Promise<Reply>} askOnce @returns {Promise<Reply>}
   */
  async function exchange({ session }, askOnce) {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const config = currentConfig()
      const reply = await askOnce()
      noteQuiet(session, reply, config)
      if (!reply.writes) return reply
      if (session.seq !== reply.seq) continue
      const outcome = await writer.append(session, reply)
      if (!outcome.again) return outcome
    }
    throw new Error('the session kept changing')
  }

  /** @type {Link['consult']} */
  async function consult({ agent, signal }, request, onRound) {
    const { session } = agent
    async function askOnce() {
      const reply = await unlessAborted(engine.askUnlessStalled(inFull(agent, request), session), signal)
      onRound?.(reply)
      return reply
    }
    const isSpared = manifest.quietOps.includes(request.op) && isQuiet(session, currentConfig())
    const reply = isSpared ? {} : await exchange(agent, askOnce).catch(error => (ctx.logger.warn(causeOf(error)), {}))
    if (writer.unsaved.has(session))
      await writer.save(session).catch(error => Promise.reject(new Error(explain(error, language()))))
    return reply
  }

  /**
   * Does what the user asked for, under DSH's idle lock if that is free.
   * @param {Agent} agent @param {Request & { language: Language }} request @param {AbortSignal} signal
   */
  async function act(agent, request, signal) {
    if (clash) return { kind: 'error', text: explain(clash, request.language) }
    /** @param {boolean} idle */
    const run = async idle => {
      const reply = await exchange(agent, () => unlessAborted(ask(agent, { ...request, idle }), signal))
      if (reply.writes) await writer.save(agent.session, reply.onUnsaved)
      return { kind: reply.error ? 'error' : 'success', text: reply.text }
    }
    let running
    try {
      running = agent.runMaintenance(() => run(true))
    } catch (error) {
      // The idle lock throws at once while the agent is busy, or shutting down.
      running = isClosing(error) ? Promise.reject(error) : run(false)
    }
    return running.catch(error => ({ kind: 'error', text: explain(error, request.language) }))
  }

  /** @param {string} command @param {{ agent: Agent, rawInput: string, signal: AbortSignal }} call */
  async function runCommand(command, { agent, rawInput, signal }) {
    if (rawInput.trim().toLowerCase() === 'retry') runtime.retry()
    const outcome = await act(agent, { op: 'command', name: command, input: rawInput, language: language() }, signal)
    const mayRetry = !clash && runtime.obstacle instanceof BuildError
    return mayRetry ? { ...outcome, text: `${outcome.text}\n${manifest.phrases.retryCommand[language()]}` } : outcome
  }

  /** @param {string} tool @param {unknown} args @param {{ agent?: Agent, signal: AbortSignal }} call */
  async function runTool(tool, args, { agent, signal }) {
    if (!agent) throw new Error(`${tool} works only inside a session`)
    const request = { op: 'tool', name: tool, arguments: args }
    const reply = await exchange(agent, () => unlessAborted(errands.answer(() => ask(agent, request)), signal))
      .catch(error => Promise.reject(new Error(explain(error, 'en'))))
    // Once its events are appended, the call has succeeded. If the save fails, the next step waits for one that works.
    if (reply.writes) await writer.save(agent.session).catch(() => {})
    if (reply.error) throw new Error(reply.text)
    return valueOf(ctx, agent, reply, signal)
  }

  function join() {
    for (const { readOnly, ...tool } of manifest.tools)
      ctx.tools.register({
        ...tool,
        isConcurrencySafe: () => readOnly,
        output: { schema: { type: 'string' }, render },
        execute: (args, call) => runTool(tool.name, args, call),
      })
    ctx.inject(['systemPrompt'], scope => {
      /** @param {{ agent?: Agent }} request */
      const text = ({ agent }) => (ctx.tools.get('shake_read', agent) ? manifest.prompt : '')
      scope.get('systemPrompt').section({ name, order: 500, text })
    })
    watchOpenings(ctx, (id, path) => engine.readAhead(id, path))
    joinAgentLoop(ctx, { ask, consult, writer })
  }

  const renewMenu = offerCommands(ctx, clash ? manifest.standbyCommands : manifest.commands, language, runCommand)
  if (clash) ctx.logger.warn(explain(clash, 'en'))
  else join()
  ctx.on('agent/disposed', ({ agent }) => {
    engine.forget(agent.session)
    writer.unsaved.delete(agent.session)
  })
  ctx.effect(() => async () => {
    engine.close()
    writer.isUnloaded = true
    for (const session of writer.unsaved) await writer.save(session).catch(error => ctx.logger.error(explain(error, 'en')))
  })
  engine.warmUp()
  return { runtime, engine, errands, clash, ask, act, notePageLanguage }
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
