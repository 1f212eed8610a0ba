// Long work that no session waits for. It gets an engine process of its own, at the lowest priority and with no deadline.
import { constants, setPriority } from 'node:os'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { lastWords, spawnEngine } from './spawn.mjs'

/** @import { Reply, Request } from './types.js' */

const PATIENCE_MS = 3000

/** The errands that answers ask for. One runs at a time. */
export class Errands {
  /** @type {Promise<unknown> | undefined} */
  #running
  #closing = new AbortController()
  #onFailure

  /** @param {(error: unknown) => void} onFailure */
  constructor(onFailure) {
    this.#onFailure = onFailure
  }

  /**
   * If the answer comes with an errand, starts that, waits a little for it, and asks again.
   * @param {() => Promise<Reply>} ask
   */
  async answer(ask) {
    const reply = await ask()
    if (!reply.errand) return reply
    this.#running ??= runErrand(reply.errand, this.#closing.signal)
      .then(({ error, text }) => error && this.#onFailure(text), this.#onFailure)
      .finally(() => (this.#running = undefined))
    await Promise.race([this.#running, sleep(PATIENCE_MS, undefined, { ref: false })])
    return ask()
  }

  close() {
    this.#closing.abort()
  }
}

/**
 * @param {Request} request @param {AbortSignal} signal ends the process
 * @returns {Promise<Reply>}
 */
export function runErrand(request, signal) {
  return new Promise((resolve, reject) => {
    const child = spawnEngine(signal)
    child.on('error', reject)
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW)
    child.stdin.on('error', reject).end(`${JSON.stringify({ ...request, id: 1 })}\n`)
    Promise.all([text(child.stdout), text(child.stderr)])
      .then(([answer, complaint]) => (answer ? JSON.parse(answer) : Promise.reject(new Error(lastWords(complaint) || 'it exited'))))
      .then(resolve, reject)
  })
}
