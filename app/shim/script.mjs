// The entry for a program that takes the model's last answer as its result, so no reminder may wake it.
import { start } from './plugin.mjs'

export { inject, name } from './plugin.mjs'

/** @param {import('./types.js').Context} ctx @param {unknown} config */
export async function apply(ctx, config) {
  await start(ctx, () => config, true)
}
