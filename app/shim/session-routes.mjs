// The routes through which the web app looks at a session and acts on it. Each answers `{ view }` or `{ error }`.
import { causeOf } from './writer.mjs'

/** @import { Agent, Context, Reply, Session } from './types.js' */
/** @typedef {Awaited<ReturnType<typeof import('./plugin.mjs').start>>} Plugin */

/** @param {unknown} asked @returns {'en' | 'zh'} */
const languageIn = asked => (asked === 'zh' ? 'zh' : 'en')

/** @param {Context} ctx @param {Plugin} plugin @param {() => unknown} currentConfig */
export function sessionRoutes(ctx, { engine, ask, act, explain }, currentConfig) {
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
    const offline = { config: currentConfig(), facts: { isSubagent: session.header.origin === 'subagent' } }
    const answer = agent ? ask(agent, request) : engine.ask({ ...request, ...offline }, session)
    return answer.then(asJson, error => ({ error: explain(error, languageIn(asked.language)) }))
  }

  /** DSH makes the session live for this, as it does for a command. @param {any} body @param {AbortSignal} signal */
  async function shake({ session, input, language }, signal) {
    const { agent, error } = await ctx.get('sessionController').resolveAgent(session)
    if (error) return { error: causeOf(error) }
    const { kind, text } = await act(agent, { op: 'command', name: 'shake', input, language: languageIn(language) }, signal)
    return kind === 'error' ? { error: text } : { view: { text } }
  }

  return { look, shake }
}

/** @param {Reply} reply */
const asJson = ({ view, text }) => (view ? { view } : { error: text })
