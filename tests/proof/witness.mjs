// Notes each moment at which the host calls a plugin, without knowing what the shim does then.

export const name = 'testbed-witness'
export const inject = ['testbedVerbs']

/** @param {any} ctx */
export function apply(ctx) {
  /** @type {object[]} */
  const moments = []

  /** @param {string} hook @param {any} call */
  function note(hook, { agent: { session }, status, messages, failure }) {
    moments.push(structuredClone({ hook, session: session.id, seq: session.seq, status, messages, code: failure?.code, message: failure?.message }))
  }

  // A verb, because the listener that is prepended last runs first, and the shim loads after this plugin.
  ctx.testbedVerbs.set('watch', () => {
    for (const hook of ['created', 'status', 'turn-stopping'])
      ctx.on(`agent/${hook}`, (/** @type {any} */ call) => note(hook, call), { prepend: true })
    for (const hook of ['pre-step', 'request-error'])
      ctx.on(`agent/${hook}`, (/** @type {any} */ call, /** @type {() => unknown} */ next) => (note(hook, call), next()), { prepend: true })
  })
  ctx.testbedVerbs.set('moments', () => moments.splice(0))
}
