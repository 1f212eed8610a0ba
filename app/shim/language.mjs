// Which language the user reads.

/** @typedef {'en' | 'zh'} Language */

/** @param {unknown} locale @returns {Language} */
export const languageIn = locale => (typeof locale === 'string' && locale.startsWith('zh') ? 'zh' : 'en')

/**
 * Our own setting comes first, then DSH's. With neither, a browser follows its own locale, and so do we.
 * @param {import('./types.js').Context} ctx @param {any} config @param {Language} [ofPage] of the page that was last in front
 */
export function usersLanguage(ctx, config, ofPage) {
  if (config?.language === 'en' || config?.language === 'zh') return languageIn(config.language)
  const locale = ctx.get('settings')?.describe().find((/** @type {any} */ row) => row.ns === 'locale')
  return languageIn(locale?.value?.preference ?? ofPage ?? Intl.DateTimeFormat().resolvedOptions().locale)
}
