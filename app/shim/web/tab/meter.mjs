// What fills the context now, as one bar against the budget.
import { Fragment, h } from '../dsh.mjs'
import { useLanguage } from '../words.mjs'
import { useSay } from './state.mjs'

/** @typedef {{ content: string, label: string, tokens: number }} Share */

/** @param {{ now: { used: number, window?: number, budget?: number, line?: number, shares: Share[] } }} props */
export function Meter({ now: { used, window, budget, line, shares } }) {
  const say = useSay()
  const language = useLanguage()
  const whole = Math.max(budget ?? 0, used, 1)
  /** @param {number} tokens */
  const percent = tokens => `${(100 * tokens) / whole}%`
  const total = budget ? say('usedOfBudget', { used, budget, percent: Math.round((100 * used) / budget) }) : say('used', { used })
  const range = { role: 'meter', 'aria-label': say('now'), 'aria-valuenow': used, 'aria-valuemax': whole, 'aria-valuetext': total }
  return h(Fragment, null,
    h('header', null,
      h('h3', null, say('now')),
      h('p', { className: 'dsh-ebb-total' }, total)),
    h('div', { className: 'dsh-ebb-bar', ...range },
      shares.map(({ content, label, tokens }) =>
        h('span', { key: content, title: label, className: `dsh-ebb-${content}`, style: { width: percent(tokens) } })),
      line && h('i', { style: { left: percent(line) } })),
    h('ul', { className: 'dsh-ebb-legend' },
      shares.map(({ content, label, tokens }) =>
        h('li', { key: content },
          h('i', { className: `dsh-ebb-${content}` }), label, h('b', null, tokens.toLocaleString(language))))),
    h('p', { className: 'dsh-ebb-quiet' },
      line && say('line', { line }),
      window && window !== budget && say('window', { window, percent: Math.round((100 * used) / window) })))
}
