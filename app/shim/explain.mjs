// What the user is told when the engine cannot answer. The words come from the manifest.
import manifest from './manifest.json' with { type: 'json' }
import { BuildError } from './runtime/building.mjs'
import { PreparingError } from './runtime/index.mjs'
import { causeOf, UnsavedError } from './writer.mjs'

/** @import { Language } from './language.mjs' */

const { phrases } = manifest

/** One of the plugins that dsh-ebb succeeds is on. Its message names them. */
export class OriginalsError extends Error {}

/** @param {unknown} error */
export const isClosing = error => error instanceof Error && error.name === 'AgentClosedError'

/** @param {unknown} error @param {Language} language */
export function explain(error, language) {
  if (error instanceof PreparingError) return phrases.preparing[language].replace('{step}', phrases[error.step][language])
  return phraseFor(error)[language].replaceAll('{cause}', () => causeOf(error)).replaceAll('{python}', manifest.python)
}

/** @param {any} error */
function phraseFor(error) {
  if (error instanceof BuildError) return phrases[error.fault]
  if (error instanceof OriginalsError) return phrases.originals
  if (error instanceof UnsavedError) return phrases.unsaved
  if (isClosing(error)) return phrases.closing
  return error?.code === 'ENOENT' ? phrases.engineMissing : phrases.engineDown
}
