// The bundle's entry: the plugin, plus what its settings card in the web app needs from the host.
import z from '@deepseek-ai/schemastery'
import { announceChanges } from './changes.mjs'
import { start } from './plugin.mjs'
import { serve } from './routes.mjs'
import { sessionRoutes } from './session-routes.mjs'
import { causeOf } from './writer.mjs'

export { inject, name } from './plugin.mjs'

// The engine checks the config, so any is accepted here. If it failed a schema, DSH would unload the plugin, and
// removed text could no longer be read back.
// `volatile` makes it editable, and has a saved change apply without a restart.
export const Config = z.any().default({}).volatile()

/** @param {import('./types.js').Context} ctx @param {{ get(): unknown }} config */
export async function apply(ctx, config) {
  const plugin = await start(ctx, () => config.get())
  const { engine } = plugin

  /** Tools belong to each session's preset, so with no session open none is known. @returns {string[]} */
  const toolNames = () =>
    (ctx.get('agents')?.list() ?? [])
      .flatMap((/** @type {unknown} */ agent) => ctx.get('tools').schemas(agent))
      .map((/** @type {{ name: string }} */ tool) => tool.name)

  /** Has the engine read a config and the card's edits to it. @param {Record<string, unknown>} draft */
  const check = ({ config, edits, language }) =>
    engine.ask({ op: 'check', config, edits, language, tools: toolNames() }).then(
      ({ verdict, text }) => verdict ?? { engineDown: text },
      error => ({ engineDown: causeOf(error) }))

  serve(ctx, { check, ...sessionRoutes(ctx, plugin, () => config.get()) })
  announceChanges(ctx)
}
