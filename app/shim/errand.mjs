// Long work that no session waits for. It gets an engine process of its own, at the lowest priority and with no deadline.
import { constants, setPriority } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { askOnce, launch } from './launcher.mjs'

/** @import { Reply, Request } from './types.js' */

const PATIENCE_MS = 3000

export class Errands {
  /** @type {Promise<unknown> | undefined} Of those that answers ask for, one runs at a time. */
  #running
  #runtime
  #onFailure

  /** @param {import('./runtime/index.mjs').Runtime} runtime @param {(error: unknown) => void} onFailure */
  constructor(runtime, onFailure) {
    this.#runtime = runtime
    this.#onFailure = onFailure
  }

  /** @param {Request} request @param {AbortSignal} signal ends the process */
  async run(request, signal) {
    const child = launch(this.#runtime.launcher(), signal)
    const reply = askOnce(child, request)
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW)
    return reply
  }

  /** If the answer comes with an errand, starts that, waits a little for it, and asks again. @param {() => Promise<Reply>} ask */
  async answer(ask) {
    const reply = await ask()
    if (!reply.errand) return reply
    this.#running ??= this.run(reply.errand, this.#runtime.closing)
      .then(({ error, text }) => error && this.#onFailure(text), this.#onFailure)
      .finally(() => (this.#running = undefined))
    await Promise.race([this.#running, sleep(PATIENCE_MS, undefined, { ref: false })])
    return ask()
  }
}
