// Long work that no session waits for. It gets an engine process of its own, at the lowest priority and with no deadline.
import { constants, setPriority } from 'node:os'
import { text } from 'node:stream/consumers'
import { lastWords, spawnEngine } from './spawn.mjs'

/**
 * @param {import('./types.js').Request} request @param {AbortSignal} signal ends the process
 * @returns {Promise<import('./types.js').Reply>}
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
