// Keeps the engine available. Sessions share one process, and a session that proves slow gets its own.
import { DeadlineError, DisplacedError, EngineProcess } from './process.mjs'

/** @import { Reply, Request, Session } from './types.js' */
/** @typedef {{ count: number, request: Request, probeAt: number }} Misses */

const MAX_MISSES = 2
const PROBE_EVERY_MS = 60_000

export class Engine {
  /** @type {EngineProcess | undefined} */
  #shared
  /** @type {Map<Session, EngineProcess>} */
  #apart = new Map()
  /** @type {WeakMap<Session | Engine, Misses>} Missed deadlines, by session, or by the engine if it hung in starting. */
  #misses = new WeakMap()
  #closed = false
  #runtime

  /** @param {import('./runtime/index.mjs').Runtime} runtime */
  constructor(runtime) {
    this.#runtime = runtime
  }

  /** Starts the engine in the background. */
  warmUp() {
    this.ask({ op: 'hello' }).catch(() => {})
  }

  /** Has the engine start on a log that DSH is opening. @param {string} id @param {string} path */
  readAhead(id, path) {
    this.#processFor().readAhead(id, path)
  }

  /** @param {Request} request @param {Session} [session] @returns {Promise<Reply>} */
  async ask(request, session) {
    for (let crashes = 0; ; ) {
      await this.#runtime.located
      try {
        const process = this.#processFor(session)
        return await (session ? process.sync(session, request) : process.ask(request))
      } catch (error) {
        // The engine changes nothing by itself, so a request that was cut short is safe to repeat.
        if (error instanceof DisplacedError) continue
        if (error instanceof DeadlineError || ++crashes > 1) throw error
      }
    }
  }

  /**
   * Asks while a turn is waiting. After two missed deadlines it fails at once instead, so that turns are not held
   * up. It then retries in the background, and goes back to normal once the engine answers in time.
   * @param {Request} request @param {Session} session @returns {Promise<Reply>}
   */
  async askUnlessStalled(request, session) {
    const stall = [this, session].map(key => this.#misses.get(key)).find(misses => misses && misses.count >= MAX_MISSES)
    if (!stall) return this.#askAndCount(request, session)
    if (Date.now() >= stall.probeAt) {
      stall.probeAt = Date.now() + PROBE_EVERY_MS
      this.#askAndCount({ ...request, op: stall.request.op }, session).catch(() => {})
    }
    throw new Error('it has been too slow, so this step goes on without it')
  }

  /** @param {Session} session */
  forget(session) {
    const process = this.#apart.get(session) ?? this.#shared
    process?.forget(session)
    this.#apart.delete(session)
  }

  close() {
    this.#closed = true
    this.#runtime.close()
    for (const process of [this.#shared, ...this.#apart.values()]) process?.stop(new Error('the plugin was unloaded'))
  }

  /** @param {Request} request @param {Session} session */
  async #askAndCount(request, session) {
    try {
      const reply = await this.ask(request, session)
      this.#misses.delete(this)
      // A quick answer to another kind of request does not show that the slow kind has recovered.
      if (this.#misses.get(session)?.request.op === request.op) this.#misses.delete(session)
      return reply
    } catch (error) {
      if (error instanceof DeadlineError) {
        const key = error.session ?? this
        const { count = 0, probeAt = 0 } = this.#misses.get(key) ?? {}
        this.#misses.set(key, { count: count + 1, request, probeAt })
      }
      throw error
    }
  }

  /** @param {Session} [session] */
  #processFor(session) {
    if (this.#closed) throw new Error('the plugin was unloaded')
    const own = session && this.#apart.get(session)
    if (own) return own.failure ? this.#start(session) : own
    if (!this.#shared || this.#shared.failure || this.#shared.owner) this.#shared = this.#start()
    return this.#shared
  }

  /** @param {Session} [owner] */
  #start(owner) {
    /** @type {EngineProcess} */
    const process = new EngineProcess(this.#runtime.launcher(), owner, slow => this.#apart.set(slow, process))
    process.ready.catch(error => error instanceof DeadlineError || this.#runtime.doubt())
    if (owner) this.#apart.set(owner, process)
    return process
  }
}
