// The text behind a row, a page at a time, with what can be done to it.
import { Fragment, h, ui, useEffect, useState } from '../dsh.mjs'
import { lent } from '../lent.mjs'
import { Summary } from './correction.mjs'
import { OfferButton } from './offers.mjs'
import { useSay, useTab, useTabLook } from './state.mjs'

/** @param {{ attachment: object, caption: string }} props */
function Picture({ attachment, caption }) {
  const { sessionId } = useTab().props
  const [src, setSrc] = useState()
  // If DSH no longer has the image, the caption below still says what it was.
  useEffect(() => void lent.ctx.get('uiConversation').imageUrl(sessionId, attachment).then(setSrc, () => {}), [caption])
  return src ? h('img', { src, alt: caption }) : null
}

/** @param {{ look: string, target: string, skip: number | null }} props @returns {React.ReactNode} */
function Rest({ look, target, skip }) {
  const say = useSay()
  const [isWanted, setWanted] = useState(false)
  if (skip === null) return null
  if (isWanted) return h(LaterPage, { look, target, skip })
  return h(Fragment, null, '\n', h(ui.Button, { size: 'sm', variant: 'outline', onClick: () => setWanted(true) }, say('more')))
}

/** @param {{ look: string, target: string, skip: number }} props */
function LaterPage({ look, target, skip }) {
  const { view, error } = useTabLook(look, { target, skip }, 'never')
  return view ? h(Fragment, null, view.text, h(Rest, { look, target, skip: view.next })) : (error ?? '…')
}

/** @param {{ look: string, target: string }} props */
export function Reading({ look, target }) {
  const say = useSay()
  const { view, error } = useTabLook(look, { target }, 'operations')
  if (error) return h('p', { className: 'dsh-ebb-error', role: 'alert' }, error)
  if (!view) return h('p', { className: 'dsh-ebb-quiet' }, say('loading'))
  if (view.draft) return h(Summary, { draft: view.draft })
  return h(Fragment, null,
    view.note && h('p', { className: 'dsh-ebb-quiet' }, view.note),
    view.image && h(Picture, { attachment: view.image, caption: view.text }),
    h('pre', { className: 'dsh-ebb-text', tabIndex: 0 }, view.text, h(Rest, { look, target, skip: view.next })),
    view.restore && h(OfferButton, { label: say('restore'), offer: view.restore }))
}
