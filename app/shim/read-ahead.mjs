// DSH announces a session only once it has read the whole log. Its storage is asked first, so we listen there.

/** @param {import('./types.js').Context} ctx @param {(id: string, path: string) => void} onOpening */
export function watchOpenings(ctx, onOpening) {
  ctx.inject(['sessionPersistence'], scope => {
    const storage = scope.get('sessionPersistence')
    const { open } = storage
    /** @param {string} id */
    async function announce(id) {
      const path = await storage.resolveCurrentLog(id)
      if (path) onOpening(id, path)
    }
    scope.effect(() => {
      /** @param {string} id @param {string} access @param {unknown[]} rest */
      storage.open = function (id, access, ...rest) {
        // Reading ahead only saves time, so a storage without log files simply goes without.
        if (access === 'write') announce(id).catch(() => {})
        return open.call(this, id, access, ...rest)
      }
      return () => (storage.open = open)
    })
  })
}
