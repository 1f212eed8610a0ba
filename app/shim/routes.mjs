// The plugin's HTTP routes. DSH lets only its signed-in owner reach them.
import { readdirSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { extname } from 'node:path'
import manifest from './manifest.json' with { type: 'json' }

/** @typedef {(request: Request) => Promise<Response>} Handler */

const WEB_FOLDER = new URL('./web/', import.meta.url)
/** @type {Record<string, string>} */
const MEDIA_TYPES = { '.mjs': 'text/javascript; charset=utf-8', '.css': 'text/css; charset=utf-8' }

/**
 * Serves the manifest, the browser's files, and a POST route for each of `posts`.
 * @param {import('./types.js').Context} ctx
 * @param {Record<string, (body: any, signal: AbortSignal) => Promise<unknown>>} posts each takes JSON and gives JSON
 */
export function serve(ctx, posts) {
  ctx.inject(['connection'], scope => {
    /** @param {string} method @param {string} name @param {Handler} fetch */
    const route = (method, name, fetch) =>
      scope.get('connection').fetch.register({ path: `/api/dsh-ebb/${name}`, methods: [method], requestBody: 'buffered', fetch })

    route('GET', 'manifest', async () => Response.json(manifest))
    for (const file of webFiles()) route('GET', `web/${file}`, () => fileResponse(file))
    for (const [name, answer] of Object.entries(posts))
      route('POST', name, async request => {
        const body = await request.json().catch(() => null)
        if (!isObject(body)) return new Response('The body must be a JSON object.', { status: 400 })
        return Response.json(await answer(body, request.signal))
      })
  })
}

/** @param {unknown} value */
const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value)

const webFiles = () =>
  readdirSync(WEB_FOLDER, { recursive: true, encoding: 'utf8' })
    .filter(file => extname(file) in MEDIA_TYPES)
    .map(file => file.replaceAll('\\', '/'))

/** @param {string} file */
async function fileResponse(file) {
  const headers = { 'content-type': MEDIA_TYPES[extname(file)], 'cache-control': 'no-cache' }
  return new Response(await readFile(new URL(file, WEB_FOLDER), 'utf8'), { headers })
}
