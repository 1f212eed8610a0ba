// dsh-shake and dsh-ebbing-context name their tools and commands as we do, and DSH fails whichever comes second.
import { OriginalsError } from './explain.mjs'
import manifest from './manifest.json' with { type: 'json' }

/** Why we must stay out of the way, if we must. @param {import('./types.js').Context} ctx */
export function clashWithOriginals(ctx) {
  const enabled = [...ctx.get('loader').entries()].filter(entry => !entry.disabled)
  const names = manifest.originals.filter(original => enabled.some(({ options }) => [options.id, options.name?.split('/').at(-1)].includes(original)))
  return names.length ? new OriginalsError(names.join(', ')) : undefined
}
