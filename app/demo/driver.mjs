// A plugin that lets Python drive the host. It listens on loopback, wants a random token, and runs
// fixed verbs, never code sent to it. Each connection carries one JSON line in and one JSON answer out.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { emitTool } from './emit.mjs'
import { createVerbs } from './verbs.mjs'

export const name = 'testbed-driver'
// Whatever a test may unload, such as `commands`, is fetched when used, so the driver outlives it.
export const inject = ['agents', 'sessions', 'tools']

/**
 * @param {any} ctx
 * @param {{addressFile: string, emit: boolean, cwd: string, agentOptions: object}} config
 */
export async function apply(ctx, config) {
  const verbs = createVerbs(ctx, config)
  const token = randomUUID()
  if (config.emit) ctx.tools.register(emitTool)

  /** @param {string} line */
  async function answer(line) {
    try {
      const request = JSON.parse(line)
      if (request.token !== token) throw new Error('wrong token')
      const verb = verbs.get(request.verb)
      if (!verb) throw new Error(`unknown verb; the driver knows ${[...verbs.keys()].join(', ')}`)
      return JSON.stringify({ value: (await verb(request.args)) ?? null })
    } catch (error) {
      return JSON.stringify({ error: String(error) })
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    let line = ''
    socket.setEncoding('utf8')
    socket.on('error', () => socket.destroy())
    socket.on('data', async (chunk) => {
      line += chunk
      if (line.endsWith('\n')) socket.end(await answer(line))
    })
  })
  ctx.effect(() => () => void server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  writeFileSync(config.addressFile, JSON.stringify({ port, token }), { mode: 0o600 })

  // The extension point: another plugin injects this map and sets verbs of its own, using the helpers on it.
  ctx.provide('testbedVerbs', verbs)
}
