// The Ebb tab: what fills the context, what has left it, and what the user can do about both.
import { addStyles, fill, h, NAME, ui, useEffect, useRef, useState } from '../dsh.mjs'
import { useLook } from '../session.mjs'
import { EngineNotices, Notice, useEngineStatus } from '../status.mjs'
import { Chart } from './chart.mjs'
import { Lean } from './lean.mjs'
import { Lists } from './lists.mjs'
import { Meter } from './meter.mjs'
import { Offers } from './offers.mjs'
import { TAB_LABEL, takeFocus } from './open.mjs'
import { TabContext, useSay, useTabState } from './state.mjs'

/** What is about to happen, and what went wrong. It stays in sight, wherever the user acted. @param {{ tab: import('./state.mjs').Tab, now: any }} props */
function Notices({ tab, now }) {
  const say = useSay()
  /** @param {string} label @param {() => void} onClick @param {boolean} [disabled] */
  const button = (label, onClick, disabled) => h(ui.Button, { size: 'sm', variant: 'outline', onClick, disabled }, label)
  return h('div', { className: 'dsh-ebb-notices' },
    tab.failure && h(Notice, { role: 'alert', text: tab.failure }, button(say('dismiss'), tab.dismiss)),
    now?.obstacle && h(Notice, { role: 'alert', text: now.obstacle }),
    now?.pending && h(Notice, { role: 'status', text: now.pending }, button(say('cancel'), () => tab.shake('cancel'), tab.isBusy)))
}

/** @param {import('../session.mjs').SessionProps & { form: any }} props */
function EbbTab(props) {
  const say = useSay()
  const { view: now, error } = useLook(props, 'now')
  const status = useEngineStatus(Boolean(error))
  const tab = useTabState(props, now)
  const [focus, setFocus] = useState(takeFocus)
  const page = useRef(/** @type {HTMLElement | null} */ (null))
  // The tab shares its scrolling with the chat, which was at its end.
  useEffect(() => void page.current?.scrollIntoView(), [])

  const body = () => [
    h('section', { key: 'now' }, h(Meter, { now }), h(Offers, null)),
    now.chart && h('section', { key: 'chart' },
      h('h3', null, say('overTime')),
      h(Chart, { chart: now.chart, onPick: operation => setFocus({ operation }) })),
    h(Lean, { key: 'lean', lean: now.lean, form: props.form }),
    h(Lists, { key: 'lists', focus, onClearFocus: () => setFocus({}) }),
  ]
  return h(TabContext.Provider, { value: tab },
    h('div', { className: 'dsh-ebb-tab', ref: page },
      h(Notices, { tab, now }),
      h(EngineNotices, { status, error }),
      now ? body() : !error && h('p', { className: 'dsh-ebb-quiet' }, say('loading'))))
}

/** @param {any} ctx */
export function mountTab(ctx) {
  for (const file of ['../palette.css', '../chart.css', './tab.css', './rows.css']) addStyles(ctx, import.meta.resolve(file))
  const form = ctx.configForms.get(NAME)
  /** @param {import('../session.mjs').SessionProps} props */
  const view = props => h(EbbTab, { ...props, form, key: props.sessionId })
  fill(ctx, 'conversation.view', { id: 'ebb', order: 5, label: () => TAB_LABEL }, view)
}
