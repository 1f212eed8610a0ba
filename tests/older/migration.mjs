// DSH's own migration of older logs, in memory.

export const name = 'testbed-migration'
export const inject = ['loader', 'sessions', 'testbedVerbs']

/** @param {any} ctx */
export function apply(ctx) {
  const { coldStore, service } = ctx.testbedVerbs
  const load = (/** @type {string} */ name) => ctx.loader.import(`@deepseek-ai/dsh-${name}`)

  ctx.testbedVerbs.set('migrated', async (/** @type {{session: string}} */ { session }) => {
    const { Session } = await load('session')
    const handle = await coldStore().open(session, 'read')
    try {
      const { events, eventState } = await handle.read(0)
      const header = structuredClone(handle.header)
      const inherited = handle.inheritedEventCount
      const restored = Session.fromRestore(session, events, header, inherited, eventState, ctx.sessions.projections)
      return { header, events, nodes: service('tokenMeter').measure(restored).nodes }
    } finally {
      await handle.close()
    }
  })

  // No SDK that we have writes format 2, so DSH's step from format 1 makes such logs.
  ctx.testbedVerbs.set('toFormat2', async (/** @type {{lines: object[]}} */ { lines: [header, ...rows] }) => {
    const [format, first, second] = await Promise.all(['', '-v0-to-v1', '-v1-to-v2'].map((step) => load(`session-format${step}`)))
    const same = (/** @type {unknown} */ value) => value
    const catalog = format.createSessionFormatCatalog({
      currentVersion: 2,
      codecs: [first.releasedV0SessionFormatCodec, first.releasedV1SessionFormatCodec, second.releasedV2SessionFormatCodec],
      currentEncoder: second.releasedV2SessionFormatCodec,
      migrations: [first.sessionFormatV0ToV1, second.sessionFormatV1ToV2],
      restoreCurrent: same,
      restoreTransformedCurrent: same,
      restoreCurrentHeader: same,
    })
    const restore = catalog.createRestore(header, { recovery: 'strict' })
    for (const row of rows) restore.decodeRow(row)
    const log = restore.finish()
    return [catalog.encodeCurrentHeader(log.header, log.inheritedEventCount), ...log.events.map(catalog.encodeCurrentEvent)]
  })
}
