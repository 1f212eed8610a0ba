// A test plugin that works out a turn's "Usage" figure with the function that DSH's web app uses.

export const name = 'testbed-usage'
export const inject = ['agents', 'loader', 'testbedVerbs']

/** @param {any} ctx */
export async function apply(ctx) {
  const { deriveTurnTokenUsage } = await ctx.loader.import('@deepseek-ai/dsh-token-meter/client')
  ctx.testbedVerbs.set('turnUsage', (/** @type {{session: string, turn: number}} */ { session, turn }) => {
    /** @type {{data: {turn?: number}}[]} */
    const events = ctx.agents.get(session).session.snapshotEvents()
    return deriveTurnTokenUsage(events.filter(({ data }) => data.turn === turn))
  })
}
