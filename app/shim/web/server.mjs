// Requests to the plugin's own routes in DSH.

/** DSH did not answer, or refused. `status` is 0 if the request never arrived. */
export class HostError extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`HTTP ${status}`)
    this.status = status
  }
}

/** @param {string} route @param {object} [body] sent as JSON in a POST @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function ask(route, body, signal) {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
  const response = await fetch(new URL(`../${route}`, import.meta.url), { ...post, signal }).catch(() => undefined)
  if (!response?.ok) throw new HostError(response?.status ?? 0)
  return response.json()
}

/** @type {typeof import('../manifest.json')} */
export const manifest = await ask('manifest')
