// One page of a list (see `views/tab/rows.py`). A row opens into more rows, or into its text.
import { h, ui, useEffect, useState } from '../dsh.mjs'
import { refreshLooks } from '../session.mjs'
import { useLanguage } from '../words.mjs'
import { Reading } from './reading.mjs'
import { useSay, useTab, useTabLook } from './state.mjs'

const INDEXING_POLL_MS = 2000

/** @param {{ label: string, icon: unknown, offer: any, disabled: boolean, isOn?: boolean }} props */
function RowButton({ label, icon, offer, disabled, isOn }) {
  const { shake } = useTab()
  return h(ui.Tooltip, { label: `${label} · ${offer.effect}`, side: 'top', portal: true },
    h('button', {
      type: 'button',
      className: 'dsh-ebb-icon',
      'aria-label': label,
      'aria-description': offer.effect,
      'data-on': isOn || undefined,
      disabled,
      onClick: () => shake(offer.input),
    }, h(/** @type {any} */ (icon), { size: 14 })))
}

/** @param {{ row: any }} props */
function RowButtons({ row: { pin, isPinned, shake } }) {
  const say = useSay()
  const { isBusy, maySchedule } = useTab()
  const pinIcon = isPinned ? ui.IconPinFillRegular : ui.IconPinOutlineRegular
  return h('span', { className: 'dsh-ebb-row-buttons' },
    shake && h(RowButton, { label: say('shakeThis'), icon: ui.IconArchiveOutlineRegular, offer: shake, disabled: !maySchedule }),
    pin && h(RowButton, { label: say(isPinned ? 'unpin' : 'pin'), icon: pinIcon, offer: pin, disabled: isBusy, isOn: isPinned }))
}

/** @param {{ row: any }} props @returns {React.ReactElement} */
function Row({ row }) {
  const language = useLanguage()
  const { turns, title, tags, tokens, passage, opens } = row
  const [isOpen, setOpen] = useState(false)
  const chevron = isOpen ? ui.IconChevronDownOutlineRegular : ui.IconChevronRightOutlineRegular
  const heading = { type: /** @type {const} */ ('button'), disabled: !opens, 'aria-expanded': opens ? isOpen : undefined }
  const opened = () =>
    opens.look === 'turn' ? h(Rows, { look: 'turn', asked: { target: opens.target } }) : h(Reading, opens)
  return h('li', null,
    h('div', { className: 'dsh-ebb-line' },
      h('button', { ...heading, className: 'dsh-ebb-heading', onClick: () => setOpen(!isOpen) },
        h(chevron, { size: 12 }),
        turns && h('span', { className: 'dsh-ebb-turns' }, turns),
        h('span', { className: 'dsh-ebb-title' }, title),
        h('span', { className: 'dsh-ebb-tags' }, tags.map((/** @type {string} */ tag) => h(ui.Tag, { key: tag }, tag))),
        tokens !== null && h('span', { className: 'dsh-ebb-tokens' }, tokens.toLocaleString(language))),
      h(RowButtons, { row })),
    isOpen ? h('div', { className: 'dsh-ebb-opened' }, opened())
      : passage && h('pre', { className: `dsh-ebb-text dsh-ebb-opened ${opens.look === 'message' ? 'dsh-ebb-prose' : ''}` }, passage))
}

/** @param {{ page: any, skip: number, onTurn(skip: number): void }} props */
function Pager({ page: { rows, total, previous, next }, skip, onTurn }) {
  const say = useSay()
  if (previous === null && next === null) return null
  /** @param {string} label @param {number | null} to */
  const button = (label, to) => h(ui.Button, { size: 'sm', disabled: to === null, onClick: () => onTurn(to ?? 0) }, label)
  return h('div', { className: 'dsh-ebb-pager' },
    total > skip && h('span', { className: 'dsh-ebb-quiet' }, say('range', { first: skip + 1, last: skip + rows.length, total })),
    button(say('previous'), previous),
    button(say('next'), next))
}

/** @param {{ look: string, asked?: object, changesWith?: 'context' | 'operations' }} props @returns {React.ReactElement} */
export function Rows({ look, asked, changesWith }) {
  const say = useSay()
  const [skip, setSkip] = useState(0)
  const { view, error } = useTabLook(look, { ...asked, skip }, changesWith)
  useEffect(() => {
    const again = view?.isIncomplete ? setTimeout(refreshLooks, INDEXING_POLL_MS) : undefined
    return () => clearTimeout(again)
  }, [view])
  // The old page stays until the new one comes, so that the pager keeps its place and the focus.
  const [page, setPage] = useState(view)
  if (view && view !== page) setPage(view)
  if (error) return h('p', { className: 'dsh-ebb-error', role: 'alert' }, error)
  if (!page) return h('p', { className: 'dsh-ebb-quiet' }, say('loading'))
  return h('div', null,
    page.note && h('p', { className: 'dsh-ebb-quiet' }, page.note),
    h('ul', { className: 'dsh-ebb-rows' }, page.rows.map((/** @type {any} */ row) => h(Row, { key: row.key, row }))),
    h(Pager, { page, skip, onTurn: setSkip }))
}
