// The Python engine as a child process: starting it, feeding it events, asking it, replacing it.
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { createInterface } from 'node:readline'
import manifest from './manifest.json' with { type: 'json' }

/** @import { Reply, Session } from './types.js' */
/** @typedef {{ key: number, seq: number, idle: NodeJS.Timeout }} Cursor */

const DEADLINE_MS = 10_000
const IDLE_SESSION_MS = 30 * 60_000
// Small enough that Python parses one chunk while Node serialises the next.
const CHUNK_CHARS = 60_000

class DeadlineError extends Error {}

function spawnEngine() {
  const record = new URL('./engine.json', import.meta.url)
  // Windows looks for a bare name in the working directory first, so that must not be a workspace.
  if (!existsSync(record)) return spawn('dsh-ebb', ['engine'], { windowsHide: true, cwd: homedir() })
  const { python } = JSON.parse(readFileSync(record, 'utf8'))
  return spawn(python, ['-I', '-X', 'utf8', '-m', 'dsh_ebb.engine'], { windowsHide: true })
}

/** An event less the bulk that the engine never reads. @param {any} event */
function slim(event) {
  if (!manifest.eventTypes.some(type => event.type.startsWith(type))) return { ...event, data: {} }
  const repeated = event.type === 'tool/call' && { arguments: undefined }
  return { ...event, data: { ...event.data, stream: undefined, meta: undefined, ...repeated } }
}

/** The next events as one line, which moves the cursor. @param {Session} session @param {Cursor} cursor */
function nextChunk(session, cursor) {
  const events = []
  for (let size = 0; cursor.seq < session.seq && size < CHUNK_CHARS; size += events[events.length - 1].length)
    events.push(JSON.stringify(slim(session.eventAt(cursor.seq++))))
  return events.length ? `{"op":"events","session":${cursor.key},"events":[${events.join()}]}\n` : ''
}

/** One life of the engine. Its cursors die with it, so the next one replays from the start. */
class EngineProcess {
  /** @type {Error | undefined} */
  failure
  #child = spawnEngine()
  #lastId = 0
  #stderr = ''
  /** @type {Map<number, { resolve(value: any): void, reject(error: Error): void }>} */
  #waiting = new Map()
  /** @type {Map<Session, Cursor>} */
  #cursors = new Map()

  constructor() {
    this.#child.on('error', error => this.stop(error))
    this.#child.on('close', (code, signal) =>
      this.stop(new Error(this.#stderr.trim().split('\n').at(-1) || `it exited (${signal ?? code})`)))
    this.#child.stdin.on('error', () => {}) // `close` follows, and knows the cause.
    this.#child.stderr.on('data', chunk => (this.#stderr = (this.#stderr + chunk).slice(-500)))
    createInterface(this.#child.stdout).on('line', line => {
      try {
        const reply = JSON.parse(line)
        this.#waiting.get(reply.id)?.resolve(reply)
      } catch {
        this.stop(new Error('it wrote something that is not JSON'))
      }
    })
    this.ready = this.ask({ op: 'hello' }).then(({ protocol }) => {
      if (protocol === manifest.protocol) return
      throw this.stop(new Error(`it speaks protocol ${protocol}, and the plugin ${manifest.protocol}`))
    })
    this.ready.catch(() => {}) // Whoever needs the engine next is told.
  }

  /** @param {Error} cause */
  stop(cause) {
    this.failure ??= cause
    this.#child.kill('SIGKILL')
    this.#child.stdin.destroy()
    for (const { reject } of this.#waiting.values()) reject(this.failure)
    for (const session of this.#cursors.keys()) this.forget(session)
    return this.failure
  }

  /** @param {object} request @param {string} [before] lines for the same write @returns {Promise<Reply>} */
  ask(request, before = '') {
    return this.#withinDeadline(id => this.#child.stdin.write(`${before}${JSON.stringify({ ...request, id })}\n`))
  }

  /**
   * Sends the events that the engine lacks, then the request.
   * @param {Session} session @param {object} request
   * @returns {Promise<Reply>} with `seq`, the length of the log that it was decided on
   */
  async sync(session, request) {
    await this.ready
    if (this.failure) throw this.failure
    const cursor = this.#cursorOf(session)
    let chunk = nextChunk(session, cursor)
    while (cursor.seq < session.seq) {
      await this.#withinDeadline(id => this.#child.stdin.write(chunk, () => this.#waiting.get(id)?.resolve(null)))
      if (this.#cursors.get(session) !== cursor) throw this.failure ?? new Error('the session was closed')
      chunk = nextChunk(session, cursor)
    }
    const { key, seq } = cursor
    return { ...(await this.ask({ ...request, session: key, seq }, chunk)), seq }
  }

  /** @param {Session} session */
  forget(session) {
    const cursor = this.#cursors.get(session)
    if (!cursor) return
    clearTimeout(cursor.idle)
    this.#cursors.delete(session)
    if (!this.failure) this.#child.stdin.write(`{"op":"close","session":${cursor.key}}\n`)
  }

  /** @param {Session} session */
  #cursorOf(session) {
    const cursor = this.#cursors.get(session) ?? {
      key: ++this.#lastId,
      seq: 0,
      idle: setTimeout(() => this.forget(session), IDLE_SESSION_MS).unref(),
    }
    cursor.idle.refresh()
    this.#cursors.set(session, cursor)
    return cursor
  }

  /** @param {(id: number) => void} send @returns {Promise<any>} */
  #withinDeadline(send) {
    if (this.failure) return Promise.reject(this.failure)
    const id = ++this.#lastId
    const expire = () => this.stop(new DeadlineError(`it did not answer within ${DEADLINE_MS / 1000} s`))
    const timer = setTimeout(expire, DEADLINE_MS)
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject })
      send(id)
    }).finally(() => {
      clearTimeout(timer)
      this.#waiting.delete(id)
    })
  }
}

/** Keeps one engine alive for as long as the plugin is loaded. */
export class Engine {
  /** @type {EngineProcess | undefined} */
  #process
  #closed = false
  #missedDeadlines = 0

  /** Whether even a fresh engine hung. Steps then go on without it until it answers again. */
  get stalled() {
    return this.#missedDeadlines > 1
  }

  /** Starts the engine and replays a session in the background. @param {Session} [session] */
  warmUp(session) {
    this.#use(async process => (session ? process.sync(session, { op: 'hello' }) : process.ready)).catch(() => {})
  }

  /** @param {object} request @param {Session} [session] @returns {Promise<Reply>} */
  async ask(request, session) {
    /** @param {EngineProcess} process */
    const send = process => (session ? process.sync(session, request) : process.ask(request))
    // The engine changes nothing by itself, so a request that a crash cut short is safe to repeat.
    return this.#use(send).catch(error => (error instanceof DeadlineError ? Promise.reject(error) : this.#use(send)))
  }

  /** @param {Session} session */
  forget(session) {
    this.#process?.forget(session)
  }

  close() {
    this.#closed = true
    this.#process?.stop(new Error('the plugin was unloaded'))
  }

  /** @template T @param {(process: EngineProcess) => Promise<T>} work */
  async #use(work) {
    if (!this.#process || (this.#process.failure && !this.#closed)) this.#process = new EngineProcess()
    try {
      const result = await work(this.#process)
      this.#missedDeadlines = 0
      return result
    } catch (error) {
      if (error instanceof DeadlineError) this.#missedDeadlines++
      throw error
    }
  }
}
