// What all parts of the tab share: the session, and the one way to act on it.
import { createContext, useContext, useState } from '../dsh.mjs'
import { manifest } from '../server.mjs'
import { answerTo, refreshLooks, useIsRunning, useLook } from '../session.mjs'
import { useLanguage, useWords } from '../words.mjs'

/** @typedef {ReturnType<typeof useTabState>} Tab */

export const TabContext = createContext(/** @type {any} */ (null))

/** @returns {Tab} */
export const useTab = () => useContext(TabContext)

export const useSay = () => useWords(manifest.tab)

/** @param {string} name @param {object} [asked] @param {Parameters<typeof useLook>[3]} [changesWith] */
export const useTabLook = (name, asked, changesWith) => useLook(useTab().props, name, asked, changesWith)

/** @param {import('../session.mjs').SessionProps} props @param {any} now the engine's view of the session, once it has come */
export function useTabState(props, now) {
  const language = useLanguage()
  const isRunning = useIsRunning(props)
  const [failure, setFailure] = useState('')

  /** @param {string} route @param {object} body @returns {Promise<string | undefined>} why it failed, if it did */
  async function post(route, body) {
    const { error } = await answerTo(route, { session: props.sessionId, language, ...body })
    refreshLooks()
    return error
  }

  const isBusy = isRunning || Boolean(now?.obstacle)
  return {
    props,
    post,
    isRunning,
    isBusy,
    /** A session has one pending operation at most. */
    maySchedule: !isBusy && !now?.pending,
    failure,
    setFailure,
    dismiss: () => setFailure(''),
    /** @param {string} input what would follow `/shake` */
    shake: async input => setFailure((await post('shake', { input })) ?? ''),
  }
}
