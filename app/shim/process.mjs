// The Python engine as one child process: feeding it events and asking it.
import { createInterface } from 'node:readline'
import { lastWords, launch } from './launcher.mjs'
import manifest from './manifest.json' with { type: 'json' }

/** @import { Reply, Session } from './types.js' */
/** @typedef {{ key: number, seq: number, idle: NodeJS.Timeout, placed?: Promise<void> }} Cursor */
/** @typedef {{ session?: Session, spentMs: number, resolve(reply: Reply): void, reject(error: Error): void }} Waiter */

const DEADLINE_MS = 10_000
// How long one session's request may keep the other sessions waiting.
const SHARE_MS = 1000
const TICK_MS = 250
const IDLE_SESSION_MS = 30 * 60_000
// Small enough that Python parses one chunk while Node serialises the next.
const CHUNK_CHARS = 60_000

export class DeadlineError extends Error {
  /** @param {Session} [session] the one that the engine was working for, if it had got that far */
  constructor(session) {
    super(`it did not answer within ${DEADLINE_MS / 1000} s`)
    this.session = session
  }
}

/** A slow session now has this process to itself, so the request should go to another process. */
export class DisplacedError extends Error {}

/** An event less the bulk that the engine never reads. @param {any} event */
function slim(event) {
  const { type, seq, data } = event
  if (!manifest.eventTypes.some(prefix => type.startsWith(prefix))) return { type, seq }
  return data?.stream || data?.meta ? { ...event, data: { ...data, stream: undefined, meta: undefined } } : event
}

/** The next events as one line, which moves the cursor. @param {Session} session @param {Cursor} cursor */
function nextChunk(session, cursor) {
  const events = []
  for (let size = 0; cursor.seq < session.seq && size < CHUNK_CHARS; size += events[events.length - 1].length)
    events.push(JSON.stringify(slim(session.eventAt(cursor.seq++))))
  return events.length ? `{"op":"events","session":${cursor.key},"events":[${events.join()}]}\n` : ''
}

/** It tracks how many events of each session it has been sent. A new process is sent them all again. */
export class EngineProcess {
  /** @type {Error | undefined} */
  failure
  /** @type {Session | undefined} The one session that it serves, if it is not shared. */
  owner
  #child
  #lastId = 0
  #stderr = ''
  /** The id of the session whose log the engine is reading by itself. */
  #readingAhead = ''
  /** @type {Map<number, Waiter>} Oldest first. The engine is working on the first, and only recall is ever overtaken. */
  #waiting = new Map()
  /** @type {Map<Session, Cursor>} */
  #cursors = new Map()
  #clock
  #onSlow

  /**
   * @param {import('./launcher.mjs').Launcher} launcher @param {Session | undefined} owner
   * @param {(session: Session) => void} onSlow hears of a session that took a shared process over by being slow
   */
  constructor(launcher, owner, onSlow) {
    this.#child = launch(launcher)
    this.#clock = setInterval(() => this.#tick(), TICK_MS).unref()
    this.owner = owner
    this.#onSlow = onSlow
    this.#child.on('error', error => this.stop(error))
    this.#child.on('close', (code, signal) =>
      this.stop(new Error(lastWords(this.#stderr) || `it exited (${signal ?? code})`)))
    this.#child.stdin.on('error', () => {}) // The `close` event follows, and reports the cause.
    this.#child.stderr.on('data', chunk => (this.#stderr = (this.#stderr + chunk).slice(-500)))
    createInterface(this.#child.stdout).on('line', line => {
      try {
        const reply = JSON.parse(line)
        this.#waiting.get(reply.id)?.resolve(reply)
        this.#waiting.delete(reply.id)
      } catch {
        this.stop(new Error('it wrote something that is not JSON'))
      }
    })
    this.ready = this.ask({ op: 'hello' }).then(({ protocol }) => {
      if (protocol === manifest.protocol) return
      throw this.stop(new Error(`it speaks protocol ${protocol}, and the plugin ${manifest.protocol}`))
    })
    this.ready.catch(() => {}) // The next request reports the error.
  }

  /** @param {Error} cause */
  stop(cause) {
    this.failure ??= cause
    clearInterval(this.#clock)
    if (this.#child.pid) this.#child.kill('SIGKILL')
    this.#child.stdin.destroy()
    for (const { reject } of this.#waiting.values()) reject(this.failure)
    for (const { idle } of this.#cursors.values()) clearTimeout(idle)
    this.#waiting.clear()
    this.#cursors.clear()
    return this.failure
  }

  /**
   * @param {object} request @param {Session} [session] whose work it is
   * @param {string} [before] lines for the same write @returns {Promise<Reply>}
   */
  ask(request, session, before = '') {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure
      const id = ++this.#lastId
      this.#child.stdin.write(`${before}${JSON.stringify({ ...request, id })}\n`)
      this.#waiting.set(id, { session, spentMs: 0, resolve, reject })
    })
  }

  /**
   * Sends the events that the engine lacks, then the request.
   * @param {Session} session @param {object} request
   * @returns {Promise<Reply>} with `seq`, the length of the log that it was decided on
   */
  async sync(session, request) {
    await this.ready
    const cursor = this.#cursorOf(session)
    await cursor.placed
    this.#requireOpen(session, cursor)
    let chunk = nextChunk(session, cursor)
    // A `hello` follows each chunk, so that we can time its replay and tell which session is slow. The next chunk is
    // sent before that answer comes, to keep the engine busy.
    for (let previous; cursor.seq < session.seq; chunk = nextChunk(session, cursor)) {
      const acknowledged = this.ask({ op: 'hello' }, session, chunk).catch(() => {})
      await previous
      previous = acknowledged
      this.#requireOpen(session, cursor)
    }
    const { key, seq } = cursor
    return { ...(await this.ask({ ...request, session: key, seq }, session, chunk)), seq }
  }

  /** @param {string} id @param {string} path */
  readAhead(id, path) {
    this.#readingAhead = id
    this.#tell({ op: 'readAhead', path })
  }

  /** @param {Session} session */
  forget(session) {
    if (session === this.owner) this.stop(new Error('the session was closed'))
    const cursor = this.#cursors.get(session)
    if (!cursor) return
    clearTimeout(cursor.idle)
    this.#cursors.delete(session)
    this.#tell({ op: 'close', session: cursor.key })
  }

  /** Sends a message that takes no answer. @param {object} message */
  #tell(message) {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`)
  }

  /** @param {Session} session @param {Cursor} cursor */
  #requireOpen(session, cursor) {
    this.#requireServing(session)
    if (this.#cursors.get(session) !== cursor) throw new Error('the session was closed')
  }

  /** @param {Session} session */
  #requireServing(session) {
    if (this.failure) throw this.failure
    if (this.owner && this.owner !== session) throw new DisplacedError()
  }

  /** @param {Session} session */
  #cursorOf(session) {
    this.#requireServing(session)
    const cursor = this.#cursors.get(session) ?? this.#open(session)
    cursor.idle.refresh()
    return cursor
  }

  /** @param {Session} session */
  #open(session) {
    /** @type {Cursor} */
    const cursor = { key: ++this.#lastId, seq: 0, idle: setTimeout(() => this.forget(session), IDLE_SESSION_MS).unref() }
    this.#cursors.set(session, cursor)
    cursor.placed = this.#place(session, cursor)
    return cursor
  }

  /** Starts the cursor after what the engine has read ahead, if DSH has read the same. @param {Session} session @param {Cursor} cursor */
  async #place(session, cursor) {
    if (session.header.id === this.#readingAhead) {
      this.#readingAhead = ''
      const { last } = await this.ask({ op: 'takeOver', session: cursor.key }, session)
      const same = last && last.seq < session.seq && session.eventAt(last.seq)
      if (same && same.type === last.type && same.time === last.time) return void (cursor.seq = last.seq + 1)
      this.#requireOpen(session, cursor)
    }
    this.#tell({ op: 'open', session: cursor.key, header: session.header })
  }

  /** Turns every other session away. @param {Session} owner */
  #leaveTo(owner) {
    this.owner = owner
    this.#onSlow(owner)
    for (const [id, { session, reject }] of this.#waiting) {
      if (session === owner) continue
      this.#waiting.delete(id)
      reject(new DisplacedError())
    }
    for (const session of this.#cursors.keys()) if (session !== owner) this.forget(session)
  }

  /** Deadlines count timer ticks, not clock time, so a pause of DSH or the machine does not make the engine late. */
  #tick() {
    const [current, ...queued] = this.#waiting.values()
    if (!current) return
    const { session } = current
    current.spentMs += TICK_MS
    const isLate = current.spentMs > DEADLINE_MS
    const isInTheWay = current.spentMs > SHARE_MS && queued.some(waiter => waiter.session !== session)
    if (session && !this.owner && (isLate || isInTheWay)) this.#leaveTo(session)
    if (isLate) this.stop(new DeadlineError(session))
  }
}
