// The two lists: what the model sees, and what was removed.
import { Fragment, h, ui, useEffect, useId, useRef, useState } from '../dsh.mjs'
import { Rows } from './rows.mjs'
import { useSay } from './state.mjs'

const TYPING_PAUSE_MS = 200

function Context() {
  const say = useSay()
  const [look, setLook] = useState('inOrder')
  return h(Fragment, null,
    h('div', { className: 'dsh-ebb-filters' },
      /** @type {const} */ (['inOrder', 'largest', 'pinned']).map(name =>
        h(ui.Pill, { key: name, active: name === look, 'aria-pressed': name === look, onClick: () => setLook(name) }, say(name)))),
    h(Rows, { key: look, look }))
}

/** @param {{ operation?: string, onShowAll(): void }} props */
function Removed({ operation, onShowAll }) {
  const say = useSay()
  const [typed, setTyped] = useState('')
  const [query, setQuery] = useState('')
  const [wholeWorkspace, setWholeWorkspace] = useState(false)
  useEffect(() => {
    const pause = setTimeout(() => setQuery(typed.trim()), TYPING_PAUSE_MS)
    return () => clearTimeout(pause)
  }, [typed])
  return h(Fragment, null,
    h('div', { className: 'dsh-ebb-filters' },
      h(ui.Input, {
        type: 'search',
        className: 'dsh-ebb-search',
        icon: h(ui.IconSearchOutlineRegular, { size: 14 }),
        placeholder: say('search'),
        'aria-label': say('search'),
        value: typed,
        onChange: (/** @type {{ target: HTMLInputElement }} */ { target }) => setTyped(target.value),
      }),
      h(ui.Pill, { active: wholeWorkspace, 'aria-pressed': wholeWorkspace, onClick: () => setWholeWorkspace(!wholeWorkspace) },
        say('wholeWorkspace'))),
    operation && !query && h('p', { className: 'dsh-ebb-quiet' },
      say('oneOperation'), ' ', h(ui.Button, { size: 'sm', onClick: onShowAll }, say('showAll'))),
    query
      ? h(Rows, { key: `search ${wholeWorkspace} ${query}`, look: 'search', asked: { query, wholeWorkspace }, changesWith: 'operations' })
      : h(Rows, { key: `removed ${operation}`, look: 'removed', asked: { target: operation }, changesWith: 'operations' }))
}

/** @param {{ focus: import('./open.mjs').Focus, onClearFocus(): void }} props */
export function Lists({ focus, onClearFocus }) {
  const say = useSay()
  const id = useId()
  const [shown, setShown] = useState(focus.operation ? 'removed' : 'context')
  const section = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    if (!focus.operation) return
    setShown('removed')
    section.current?.scrollIntoView()
  }, [focus])
  const items = /** @type {const} */ (['context', 'removed']).map(value =>
    ({ value, label: say(value), id: `${id}-${value}`, panelId: id }))
  return h('section', { className: 'dsh-ebb-lists', ref: section },
    h(ui.SegmentedTabs, { items, value: shown, onChange: setShown, label: say('lists') }),
    h('div', { id, role: 'tabpanel', 'aria-labelledby': `${id}-${shown}` },
      shown === 'context' ? h(Context, null) : h(Removed, { operation: focus.operation, onShowAll: onClearFocus })))
}
