// The context over time. `views/chart.py` works out all that is drawn here.
import { Fragment, h } from '../dsh.mjs'

/** @typedef {{ at: number, label: string }} Tick */
/** @typedef {(operation: string) => void} OnPick */

/** @param {string} y @param {string} [className] */
const rule = (y, className) => h('line', { className, x2: '100%', y1: y, y2: y })

/** @param {string} y @param {string} label */
const name = (y, label) => h('text', { className: 'dsh-ebb-name', x: -8, y }, label)

/** @param {{ lane: any, onPick: OnPick }} props */
function Lane({ lane: { kind, label, marks }, onPick }) {
  return h('svg', { className: `dsh-ebb-lane dsh-ebb-${kind}` },
    rule('50%'),
    name('50%', label),
    marks.map((/** @type {any} */ { x, radius, title, isHollow, operation }) =>
      h('circle', { key: operation, cx: `${x}%`, cy: '50%', r: radius, 'data-hollow': isHollow || undefined, onClick: () => onPick(operation) },
        h('title', null, title))))
}

/** @param {{ chart: any, onPick: OnPick }} props */
export function Chart({ chart: { description, areas, tokenTicks, turnTicks, budget, lanes }, onPick }) {
  return h('div', { className: 'dsh-ebb-chart' },
    h('svg', { className: 'dsh-ebb-plot', role: 'img', 'aria-label': description },
      h('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
        areas.map((/** @type {any} */ { content, label, points }) =>
          h('polygon', { key: content, className: `dsh-ebb-${content}`, points }, h('title', null, label)))),
      tokenTicks.map((/** @type {Tick} */ { at, label }) => h(Fragment, { key: at }, rule(`${at}%`), name(`${at}%`, label))),
      budget && rule(`${budget.at}%`, 'dsh-ebb-budget'),
      budget && h('text', { x: 4, y: `${budget.at}%`, dy: 14 }, budget.label)),
    lanes.map((/** @type {any} */ lane) => h(Lane, { key: lane.kind, lane, onPick })),
    h('svg', { className: 'dsh-ebb-axis' },
      turnTicks.map((/** @type {Tick} */ { at, label }) => h('text', { key: at, x: `${at}%`, y: 14 }, label))))
}
