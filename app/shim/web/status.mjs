// Says how the engine's setup is going, in the tab and in the card.
import { h, ui, useEffect, useState } from './dsh.mjs'
import { ask, manifest } from './server.mjs'
import { refreshLooks } from './session.mjs'
import { explain, useLanguage } from './words.mjs'

const POLL_MS = 1000

/** @typedef {{ phase: 'unknown' | 'preparing' | 'failed' | 'ready', text?: string, command?: string, originals?: string }} Status */

/** It asks again for as long as the engine is being set up. @param {unknown} [trouble] asks again when this changes */
export function useEngineStatus(trouble) {
  const language = useLanguage()
  const [status, setStatus] = useState(/** @type {Status} */ ({ phase: 'unknown' }))

  /** @param {boolean} [retry] */
  async function update(retry) {
    /** @type {Status} */
    const now = await ask('status', { language, retry }).catch(error => ({ phase: 'failed', text: explain(error, language) }))
    if (now.phase === 'ready' && (retry || status.text)) refreshLooks()
    setStatus(now)
  }

  useEffect(() => void update(), [language, trouble])
  useEffect(() => {
    const poll = status.phase === 'preparing' ? setTimeout(update, POLL_MS) : undefined
    return () => clearTimeout(poll)
  }, [status])
  return { ...status, retry: () => update(true) }
}

/** @param {{ role: string, text: string, children?: React.ReactNode }} props */
export const Notice = ({ role, text, children }) => h('div', { className: 'dsh-ebb-notice', role }, h('p', null, text), children)

/** `error` is a failure that the caller met itself. @param {{ status: ReturnType<typeof useEngineStatus>, error?: string }} props */
export function EngineNotices({ status: { phase, text, originals, retry }, error }) {
  const label = manifest.phrases.retry[useLanguage()]
  const failure = phase === 'failed' ? text : phase === 'ready' ? error : undefined
  return [
    originals && h(Notice, { key: 'originals', role: 'alert', text: originals }),
    phase === 'preparing' && text && h(Notice, { key: 'preparing', role: 'status', text }, h('progress', null)),
    failure && h(Notice, { key: 'failed', role: 'alert', text: failure }, h(ui.Button, { size: 'sm', variant: 'outline', onClick: retry }, label)),
  ]
}
