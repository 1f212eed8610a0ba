// Not part of the plugin: `dsh-ebb doctor` loads this alone into a scratch DSH to learn what that offers.
import { writeSync } from 'node:fs'

/** @param {import('./types.js').Context} ctx */
export async function apply(ctx) {
  const sessions = await ctx.get('loader').import('@deepseek-ai/dsh-session').catch(() => ({}))
  const hasPluginRecords = typeof sessions.appendPluginRecord === 'function'
  writeSync(1, JSON.stringify({ logFormat: sessions.SESSION_FORMAT_VERSION, hasPluginRecords }))
  process.exit(0)
}
