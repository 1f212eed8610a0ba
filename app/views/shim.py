"""What the shim says by itself: the command menu, and its words for when the engine cannot answer."""

from dsh_ebb.views.language import in_both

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

STANDBY_COMMANDS = [
    {"name": "dsh-ebb", "description": {"en": "Why dsh-ebb is standing by", "zh": "查看 dsh-ebb 为何未启用"}}
]
"""While one of the original plugins has the names of our commands."""

_SETUP = in_both(
    {
        "preparing": (
            "dsh-ebb is setting up its engine, which it does once. {step}… You can go on chatting meanwhile.",
            "dsh-ebb 正在安装引擎（只需一次）。{step}… 期间可以照常对话。",
        ),
        "looking": ("Step 1 of 3: looking for Python", "第 1 步（共 3 步）：查找 Python"),
        "creating": ("Step 2 of 3: creating its environment", "第 2 步（共 3 步）：创建运行环境"),
        "downloading": ("Step 3 of 3: downloading packages", "第 3 步（共 3 步）：下载依赖包"),
        "noPython": (
            "dsh-ebb needs Python {python} or later, and found none. The chat is unaffected. "
            "Install it from python.org or, on Linux, install uv from docs.astral.sh/uv and run: "
            "uv python install {python}",
            "dsh-ebb 需要 Python {python} 或更高版本，但没有找到。对话不受影响。请从 python.org 安装；"
            "在 Linux 上，请从 docs.astral.sh/uv 安装 uv 后运行：uv python install {python}",
        ),
        "noVenv": (
            "dsh-ebb could not set up its engine, as this Python lacks its venv module. "
            "The chat is unaffected. Install uv from docs.astral.sh/uv, which needs none.",
            "这个 Python 缺少 venv 模块，dsh-ebb 无法安装引擎。对话不受影响。"
            "请从 docs.astral.sh/uv 安装 uv，它不依赖该模块。",
        ),
        "noNetwork": (
            "dsh-ebb could not download its engine's packages, as the package index cannot be reached. "
            "The chat is unaffected. Connect to the internet or, if PyPI is blocked, give pip a mirror: "
            "pip config set global.index-url URL",
            "无法连接软件包索引，dsh-ebb 未能下载引擎的依赖包。对话不受影响。"
            "请连接网络；如果无法访问 PyPI，可为 pip 设置镜像：pip config set global.index-url 镜像地址",
        ),
        "noSpace": (
            "dsh-ebb could not set up its engine, as the disk is full. The chat is unaffected. "
            "Free about 200 MB.",
            "磁盘已满，dsh-ebb 无法安装引擎。对话不受影响。请腾出约 200 MB 空间。",
        ),
        "buildFailed": (
            "dsh-ebb could not set up its engine: {cause} The chat is unaffected. Put that right, or install "
            "the engine yourself with `uv tool install` and the plugin's git URL or folder.",
            "dsh-ebb 无法安装引擎：{cause} 对话不受影响。"
            "请解决上述问题，或用 `uv tool install` 加插件的 git 地址或目录自行安装引擎。",
        ),
        "retry": ("Try again", "重试"),
        "retryCommand": ("Then run /shake retry.", "然后运行 /shake retry。"),
        "originals": (
            "dsh-ebb is standing by, because {cause} is on and has tools of the same names. To move over, "
            "switch that off on the Plugins page and restart DSH; its sessions stay readable. To take its "
            "settings along, run `dsh-ebb install --replace` instead.",
            "{cause} 已启用且工具与 dsh-ebb 同名，因此 dsh-ebb 暂未生效。如需迁移，"
            "请在“插件”页将其关闭并重启 DSH，"
            "原有会话仍可读取。如需一并迁移设置，请改为运行 `dsh-ebb install --replace`。",
        ),
    }
)

PHRASES = _SETUP | {
    "engineDown": {
        "en": "dsh-ebb's engine is not available: {cause}. The chat is unaffected. "
        "Try again and, if it goes on, run `dsh-ebb doctor`.",
        "zh": "dsh-ebb 引擎不可用：{cause}。对话不受影响。请重试；如果仍然如此，请运行 `dsh-ebb doctor`。",
    },
    "engineMissing": {
        "en": "dsh-ebb's engine is not available: {cause}. The chat is unaffected. This copy of the plugin "
        "cannot install one, so add the whole repository with `dsh plugin add` and restart DSH. "
        "In an SDK program, check the `python` argument of `sdk_patch`.",
        "zh": "dsh-ebb 引擎不可用：{cause}。对话不受影响。"
        "这份插件副本无法自行安装引擎，请用 `dsh plugin add` 添加整个仓库后重启 DSH。"
        "在 SDK 程序中，请检查 `sdk_patch` 的 `python` 参数。",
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
