// The bundle's entry: the plugin, plus what the web app needs from the host.
import z from '@deepseek-ai/schemastery'
import { announceChanges } from './changes.mjs'
import { explain } from './explain.mjs'
import { languageIn } from './language.mjs'
import { start } from './plugin.mjs'
import { serve } from './routes.mjs'
import { PreparingError } from './runtime/index.mjs'
import { sessionRoutes } from './session-routes.mjs'

export { inject, name } from './plugin.mjs'

// The engine checks the config, so any is accepted here. If it failed a schema, DSH would unload the plugin, and
// removed text could no longer be read back.
// `volatile` makes it editable, and has a saved change apply without a restart.
export const Config = z.any().default({}).volatile()

/** @param {import('./types.js').Context} ctx @param {{ get(): unknown }} config */
export async function apply(ctx, config) {
  const plugin = await start(ctx, () => config.get())
  const { runtime, engine, clash, notePageLanguage } = plugin

  /** Tools belong to each session's preset, so with no session open none is known. @returns {string[]} */
  const toolNames = () =>
    (ctx.get('agents')?.list() ?? [])
      .flatMap((/** @type {unknown} */ agent) => ctx.get('tools').schemas(agent))
      .map((/** @type {{ name: string }} */ tool) => tool.name)

  /** Has the engine read the config with the card's edits to it. @param {any} draft */
  const check = ({ edits, language }) =>
    engine.ask({ op: 'check', config: config.get(), edits, language, tools: toolNames() }).then(
      ({ verdict, text }) => verdict ?? { error: text },
      error => ({ error: explain(error, languageIn(language)) }))

  /** @param {any} page */
  const language = async page => (notePageLanguage(languageIn(page.language)), {})

  /** Whether there is an engine, and where its command is. @param {any} page */
  async function status({ retry, language }) {
    if (retry) runtime.retry()
    const originals = clash && explain(clash, languageIn(language))
    return engine.ask({ op: 'identify' }).then(
      ({ command }) => ({ phase: 'ready', command, originals }),
      error => ({ phase: error instanceof PreparingError ? 'preparing' : 'failed', text: explain(error, languageIn(language)), originals }))
  }

  serve(ctx, { check, language, status, ...sessionRoutes(ctx, plugin, () => config.get()) })
  announceChanges(ctx)
}
