// Has the engine read edits to the settings, and DSH save them.
import { ask, manifest } from '../server.mjs'
import { explain, inWords } from '../words.mjs'

/**
 * @typedef {import('../words.mjs').Language} Language
 * @typedef {Record<string, unknown>} Edits what was typed for each dotted name; `null` unsets it
 * @typedef {object} Verdict the engine's reading of the saved config and the edits, by dotted name
 * @property {Record<string, string>} faults
 * @property {Record<string, string>} notes
 * @property {Record<string, unknown>} values
 * @property {Record<string, string | null>} renames the setting that each unknown key may mean
 * @property {object[]} changes the operations that save the edits
 * @property {string} [error] why there is no reading
 */

/** @type {Verdict} */
export const NO_VERDICT = { faults: {}, notes: {}, values: {}, renames: {}, changes: [] }

/** @param {Edits} edits @param {Language} language @returns {Promise<Verdict>} */
export const check = (edits, language) =>
  ask('check', { edits, language })
    .catch(error => ({ error: explain(error, language) }))
    .then(answer => ({ ...NO_VERDICT, ...answer }))

/** @param {Verdict} verdict */
export const refusalIn = ({ error, faults }) => error ?? Object.values(faults).join(' · ')

/** @param {any} form @param {Edits} edits @param {Language} language @returns {Promise<string>} why it failed, or nothing */
export async function saveSettings(form, edits, language) {
  const verdict = await check(edits, language)
  if (refusalIn(verdict)) return refusalIn(verdict)
  if (await form.mutate(verdict.changes).catch(() => false)) return ''
  // DSH gives no cause. Asking again shows whether the connection was lost meanwhile.
  return (await check(edits, language)).error ?? inWords(manifest.card.words.saveFailed, language)
}
