"""What the shim says by itself: the command menu, and its words for when the engine cannot answer."""

COMMANDS = [
    {
        "name": "shake",
        "description": {
            "en": "Free context without a model call; the model can read it all back",
            "zh": "不调用模型，释放上下文；收起的内容都能找回原文",
        },
        "hint": "[deep | T12 | undo | restore REF | pin T12] [preview] | unpin T12 | cancel | status",
    },
    {
        "name": "context-status",
        "description": {
            "en": "Show what fills the context, and how to free some",
            "zh": "查看上下文被什么占用，以及如何腾出空间",
        },
    },
]

PHRASES = {
    "engineDown": {
        "en": "dsh-ebb's engine is not available: {cause}. The chat is unaffected. "
        "Run `dsh-ebb doctor`, or run `dsh-ebb install` again and restart DSH.",
        "zh": "dsh-ebb 引擎不可用：{cause}。对话不受影响。"
        "请运行 `dsh-ebb doctor`，或重新运行 `dsh-ebb install` 后重启 DSH。",
    },
    "closing": {
        "en": "This session is closing. Open it again and repeat the command.",
        "zh": "此会话正在关闭。请重新打开后再执行该命令。",
    },
    "offline": {
        "en": "DSH cannot be reached. Check that it is running and that the network is up, then try again.",
        "zh": "无法连接 DSH。请确认它仍在运行且网络正常，然后重试。",
    },
    "signedOut": {
        "en": "This page is not signed in as DSH's owner. Open the address that DSH printed when it started.",
        "zh": "此页面未以 DSH 所有者身份登录。请打开 DSH 启动时显示的地址。",
    },
    "hostFailed": {
        "en": "DSH answered with HTTP {status}. Check on the Plugins page that dsh-ebb is on, then reload.",
        "zh": "DSH 返回了 HTTP {status}。请在“插件”页确认 dsh-ebb 已启用，然后刷新页面。",
    },
    "noImages": {"en": "That ref is an image, and this model does not accept images."},
    "imageGone": {"en": "That ref is an image, and DSH's attachment store cannot give it: {cause}."},
    "unsaved": {
        "en": "DSH could not save this session: {cause}. Check the disk and the session folder's "
        "permissions, then try again. Model requests wait until a save succeeds; your prompts are kept.",
        "zh": "DSH 无法保存会话：{cause}。请检查磁盘空间和会话目录的权限后重试。"
        "保存成功前不会请求模型，你的消息会保留。",
    },
}
