// The bundle's entry: the plugin, plus what its settings card in the web app needs from the host.
import z from '@deepseek-ai/schemastery'
import manifest from './manifest.json' with { type: 'json' }
import { start } from './plugin.mjs'
import { causeOf } from './writer.mjs'

export { inject, name } from './plugin.mjs'

// The engine checks the config, so any is accepted here. If it failed a schema, DSH would unload the plugin, and
// removed text could no longer be read back.
// `volatile` makes it editable, and has a saved change apply without a restart.
export const Config = z.any().default({}).volatile()

/** @param {import('./types.js').Context} ctx @param {{ get(): unknown }} config */
export async function apply(ctx, config) {
  const { engine } = await start(ctx, () => config.get())

  /** Tools belong to each session's preset, so with no session open none is known. @returns {string[]} */
  const toolNames = () =>
    (ctx.get('agents')?.list() ?? [])
      .flatMap((/** @type {unknown} */ agent) => ctx.get('tools').schemas(agent))
      .map((/** @type {{ name: string }} */ tool) => tool.name)

  /** Has the engine read a config and the card's edits to it. @param {Request} request */
  async function check(request) {
    const { config, edits, language } = /** @type {Record<string, unknown>} */ (await request.json())
    const answer = await engine.ask({ op: 'check', config, edits, language, tools: toolNames() }).then(
      ({ verdict, text }) => verdict ?? { engineDown: text },
      error => ({ engineDown: causeOf(error) }))
    return Response.json(answer)
  }

  // The host lets only its signed-in owner reach these routes.
  ctx.inject(['connection'], scope => {
    /** @param {string} method @param {string} name @param {(request: Request) => Promise<Response>} fetch */
    const route = (method, name, fetch) =>
      scope.get('connection').fetch.register({ path: `/api/dsh-ebb/${name}`, methods: [method], requestBody: 'buffered', fetch })
    route('GET', 'manifest', async () => Response.json(manifest))
    route('POST', 'check', check)
  })
}
