// The routes through which the web app looks at a session and acts on it. Each answers `{ view }` or `{ error }`.
import { explain } from './explain.mjs'
import { sessionsFolder } from './facts.mjs'
import { languageIn } from './language.mjs'
import { causeOf } from './writer.mjs'

/** @import { Agent, Context, Reply, Request, Session } from './types.js' */
/** @typedef {Awaited<ReturnType<typeof import('./plugin.mjs').start>>} Plugin */
/** @typedef {(body: any, signal: AbortSignal) => Promise<unknown>} Route */

/** @param {Context} ctx @param {Plugin} plugin @param {() => unknown} currentConfig */
export function sessionRoutes(ctx, { engine, errands, ask, act }, currentConfig) {
  /** @type {Session | undefined} The engine keeps one session that has no agent. */
  let stored

  /** Reads a session without making it live. @param {string} id @returns {Promise<Session>} */
  async function storedSession(id) {
    const observation = await ctx.get('sessionQuery').observeSession(id, { projectionMode: 'none' })
    const { header, events } = observation
    observation[Symbol.dispose]()
    if (stored?.header.id === id && stored.seq === events.length) return stored
    if (stored) engine.forget(stored)
    stored = /** @type {Session} */ ({ header, seq: events.length, eventAt: seq => events[seq] })
    return stored
  }

  /** @param {any} body */
  async function look({ session: id, name, ...asked }) {
    const request = { op: 'look', name, asked }
    /** @type {Agent | undefined} */
    const agent = ctx.get('agents').get(id)
    let session
    try {
      session = agent?.session ?? (await storedSession(id))
    } catch (error) {
      return { error: causeOf(error) }
    }
    const facts = { isSubagent: session.header.origin === 'subagent', sessionsFolder: sessionsFolder(ctx) }
    const offline = { config: currentConfig(), facts }
    const answer = errands.answer(() => (agent ? ask(agent, request) : engine.ask({ ...request, ...offline }, session)))
    return answer.then(asJson, error => ({ error: explain(error, languageIn(asked.language)) }))
  }

  /** @param {any} body @param {AbortSignal} signal */
  async function estimate({ session, language }, signal) {
    const path = await ctx.get('sessionPersistence').resolveCurrentLog(session).catch(() => undefined)
    if (!path) return { view: { text: '' } }
    return errands.run({ op: 'estimate', path, config: currentConfig(), language }, signal)
      .then(asJson, error => ({ error: explain(error, languageIn(language)) }))
  }

  /** DSH makes the session live for an action, as it does for a command. @param {(body: any) => Request} requestIn */
  const action = requestIn => async (/** @type {any} */ body, /** @type {AbortSignal} */ signal) => {
    const { agent, error } = await ctx.get('sessionController').resolveAgent(body.session)
    if (error) return { error: causeOf(error) }
    const { kind, text } = await act(agent, { ...requestIn(body), language: languageIn(body.language) }, signal)
    return kind === 'error' ? { error: text } : { view: { text } }
  }

  return {
    look: withSession(look),
    estimate: withSession(estimate),
    shake: withSession(action(({ input }) => ({ op: 'command', name: 'shake', input }))),
    correct: withSession(action(({ ref, title, text }) => ({ op: 'correct', ref, title, text }))),
  }
}

/** The engine checks every other field, but this one goes to DSH. @param {Route} route @returns {Route} */
const withSession = route => async (body, signal) =>
  typeof body.session === 'string' ? route(body, signal) : { error: 'Bad request. session: it must be the id of a session' }

/** @param {Reply} reply */
const asJson = ({ view, text }) => (view ? { view } : { error: text })
