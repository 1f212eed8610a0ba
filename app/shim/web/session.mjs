// Asks the engine about a session, and asks again when the log has changed.
import { useEffect, useMemo, useStore } from './dsh.mjs'
import { ask } from './server.mjs'
import { explain, useLanguage } from './words.mjs'

/** @typedef {{ sessionId: string, useProjection(key: string): any }} SessionProps what DSH gives each slot of a session */
/** @typedef {{ view?: any, error?: string }} Answer */

/** While a session runs, a look rests fifty times as long as it took, so that no step feels it. @param {number} tookMs */
const restMs = tookMs => Math.min(Math.max(1000, 50 * tookMs), 20_000)

/** Sends a request, and never throws. @param {string} route @param {any} body @param {AbortSignal} [signal] @returns {Promise<Answer>} */
export const answerTo = (route, body, signal) =>
  ask(route, body, signal).catch(error => ({ error: explain(error, body.language) }))

/** One question and its latest answer, which every component that asks it shares. */
class Look {
  /** @type {Map<string, Look>} */
  static #watched = new Map()
  /** @type {Answer} */
  #answer = {}
  /** @type {Set<() => void>} */
  #listeners = new Set()
  /** @type {unknown} */
  #wanted
  /** @type {unknown} */
  #fetched = Symbol('nothing yet')
  #isFetching = false
  /** @type {(() => void) | undefined} */
  #endRest
  #question

  /** @param {string} question */
  static of(question) {
    if (!Look.#watched.has(question)) Look.#watched.set(question, new Look(question))
    return /** @type {Look} */ (Look.#watched.get(question))
  }

  /** Asks every question again at once, as after an action. */
  static refreshAll() {
    for (const look of Look.#watched.values()) look.#refreshNow()
  }

  /** @param {string} question */
  constructor(question) {
    this.#question = question
  }

  getSnapshot() {
    return this.#answer
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener)
    Look.#watched.set(this.#question, this)
    return () => {
      this.#listeners.delete(listener)
      if (!this.#listeners.size) Look.#watched.delete(this.#question)
    }
  }

  /** @param {unknown} version changes whenever the answer may have @param {boolean} isRunning */
  want(version, isRunning) {
    this.#wanted = version
    if (!isRunning) this.#endRest?.()
    if (!this.#isFetching) this.#fetchUntilCurrent()
  }

  #refreshNow() {
    this.#fetched = Symbol('outdated')
    this.want(this.#wanted, false)
  }

  async #fetchUntilCurrent() {
    this.#isFetching = true
    while (this.#fetched !== this.#wanted && this.#listeners.size) {
      this.#fetched = this.#wanted
      const started = performance.now()
      const rested = Promise.withResolvers()
      this.#endRest = () => rested.resolve(undefined)
      this.#answer = await answerTo('look', JSON.parse(this.#question))
      for (const listener of this.#listeners) listener()
      setTimeout(this.#endRest, restMs(performance.now() - started))
      await rested.promise
    }
    this.#isFetching = false
  }
}

export const refreshLooks = Look.refreshAll

/** Whether the agent is at work. @param {any} props @returns {boolean} */
export const useIsRunning = props => props.useSession((/** @type {any} */ session) => session.running)

/**
 * The engine's answer to one of the looks in `engine/web.py`. It is empty until the first comes.
 * @param {SessionProps} props @param {string} name @param {object} [asked]
 * @param {'context' | 'operations' | 'never'} [changesWith] what makes the answer out of date
 * @returns {Answer}
 */
export function useLook(props, name, asked = {}, changesWith = 'context') {
  const question = JSON.stringify({ session: props.sessionId, name, language: useLanguage(), ...asked })
  const version = props.useProjection('dshEbb')?.[changesWith]
  const isRunning = useIsRunning(props)
  const look = useMemo(() => Look.of(question), [question])
  const answer = useStore(look)
  useEffect(() => look.want(version, isRunning), [look, version, isRunning])
  return answer
}
