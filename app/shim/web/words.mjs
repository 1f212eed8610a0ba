// The fixed words of the page. They are written in `views/`, and come here in the manifest.
import { useStore } from './dsh.mjs'
import { lent } from './lent.mjs'
import { HostError, manifest } from './server.mjs'

/** @typedef {'en' | 'zh'} Language */

/** The language of the page. @returns {Language} */
export const useLanguage = () => languageOf(useStore(lent.ctx.locale))

/** @param {{ active: string }} locale @returns {Language} */
export const languageOf = locale => (locale.active.startsWith('zh') ? 'zh' : 'en')

/**
 * A phrase with its `{blanks}` filled in.
 * @param {Record<Language, string>} phrase @param {Language} language @param {Record<string, string | number>} [blanks]
 */
export const inWords = (phrase, language, blanks = {}) =>
  phrase[language].replace(/\{(\w+)\}/g, (_, name) => blanks[name].toLocaleString(language))

/**
 * A function that gives any of these phrases in the language of the page.
 * @template {string} Key @param {Record<Key, Record<Language, string>>} phrases
 * @returns {(key: Key, blanks?: Record<string, string | number>) => string}
 */
export function useWords(phrases) {
  const language = useLanguage()
  return (key, blanks) => inWords(phrases[key], language, blanks)
}

/** Why a request failed, and what to do. @param {unknown} error @param {Language} language */
export function explain(error, language) {
  if (!(error instanceof HostError)) return error instanceof Error ? error.message : String(error)
  const { offline, signedOut, hostFailed } = manifest.phrases
  const phrase = { 0: offline, 401: signedOut, 403: signedOut }[error.status] ?? hostFailed
  return inWords(phrase, language, { status: error.status })
}
