// What `auto: lean` has saved here, or would have, and its switch.
import { saveSettings } from '../card/saving.mjs'
import { h, ui, useEffect, useState } from '../dsh.mjs'
import { answerTo, refreshLooks } from '../session.mjs'
import { useLanguage } from '../words.mjs'
import { useSay, useTab } from './state.mjs'

const MODE_BEFORE = 'dsh-ebb.autoBeforeLean'

/** The estimate replays the whole session, so it is made once for each visit, and never while the agent works. @param {boolean} isWanted */
function useEstimate(isWanted) {
  const { props, isRunning } = useTab()
  const language = useLanguage()
  const [texts, setTexts] = useState(/** @type {Record<string, string>} */ ({}))
  const isDue = isWanted && !isRunning && !(language in texts)
  useEffect(() => {
    if (!isDue) return
    const leaving = new AbortController()
    answerTo('estimate', { session: props.sessionId, language }, leaving.signal).then(({ view, error }) => {
      if (!leaving.signal.aborted) setTexts(earlier => ({ ...earlier, [language]: view?.text ?? error }))
    })
    return () => leaving.abort()
  }, [isDue, language])
  return { text: texts[language], isDue }
}

/** @param {{ lean: { auto: unknown, saved: string | null }, form: any }} props */
export function Lean({ lean, form }) {
  const say = useSay()
  const language = useLanguage()
  const { setFailure } = useTab()
  const estimate = useEstimate(!lean.saved)
  const figure = lean.saved ?? estimate.text ?? (estimate.isDue ? say('estimating') : '')

  /** Off is the mode from before, if this browser knows it, and else the default. @param {boolean} isOn */
  async function turn(isOn) {
    if (isOn) localStorage.setItem(MODE_BEFORE, `${lean.auto}`)
    setFailure(await saveSettings(form, { auto: isOn ? 'lean' : localStorage.getItem(MODE_BEFORE) }, language))
    refreshLooks()
  }

  return h('section', { className: 'dsh-ebb-lean' },
    h('div', null, h('h3', null, say('lean')), h('p', { className: 'dsh-ebb-quiet' }, figure, ' ', say('leanScope'))),
    h(ui.Switch, { label: say('lean'), checked: lean.auto === 'lean', onChange: turn }))
}
