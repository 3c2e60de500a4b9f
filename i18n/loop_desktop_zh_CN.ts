<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>LoopDesktop</name>
    <message numerus="yes">
      <source>+ leaves out {n} requests whose model has no price.</source>
      <translation>
        <numerusform>+ 表示未计入 {n} 个模型没有价格的请求。</numerusform>
      </translation>
    </message>
    <message>
      <source>, </source>
      <translation>、</translation>
    </message>
    <message>
      <source>--base-url and --permission need --model.</source>
      <translation>--base-url 和 --permission 需要与 --model 一起使用。</translation>
    </message>
    <message>
      <source>--demo and --connect take no --host.</source>
      <translation>--demo 和 --connect 不能与 --host 同用。</translation>
    </message>
    <message>
      <source>--demo and --connect take no path.</source>
      <translation>--demo 和 --connect 不接受路径。</translation>
    </message>
    <message>
      <source>--environment-key and --no-environment-key need --model.</source>
      <translation>--environment-key 和 --no-environment-key 需要与 --model 一起使用。</translation>
    </message>
    <message>
      <source>--format {format} needs -o FILE.</source>
      <translation>--format {format} 需要 -o FILE。</translation>
    </message>
    <message>
      <source>--from needs --agent or --model.</source>
      <translation>--from 需要 --agent 或 --model。</translation>
    </message>
    <message>
      <source>--host needs the name of a machine.</source>
      <translation>--host 需要机器的名称。</translation>
    </message>
    <message>
      <source>--limit must be at least 1.</source>
      <translation>--limit 至少为 1。</translation>
    </message>
    <message>
      <source>--mode needs --agent.</source>
      <translation>--mode 需要 --agent。</translation>
    </message>
    <message>
      <source>--model must be PROVIDER:NAME, such as ollama:qwen3.</source>
      <translation>--model 的格式须为 PROVIDER:NAME，例如 ollama:qwen3。</translation>
    </message>
    <message>
      <source>--prompt needs --agent or --model.</source>
      <translation>--prompt 需要与 --agent 或 --model 一起使用。</translation>
    </message>
    <message>
      <source>--turn must be at least 1.</source>
      <translation>--turn 至少为 1。</translation>
    </message>
    <message>
      <source>--turn needs --from.</source>
      <translation>--turn 需要 --from。</translation>
    </message>
    <message>
      <source>--width must be from {least} to {most}.</source>
      <translation>--width 须在 {least} 到 {most} 之间。</translation>
    </message>
    <message>
      <source>--worktree needs --agent or --model.</source>
      <translation>--worktree 需要 --agent 或 --model。</translation>
    </message>
    <message>
      <source>/ for commands, @ for files</source>
      <translation>/ 选命令，@ 选文件</translation>
    </message>
    <message>
      <source>30 days</source>
      <translation>30 天</translation>
    </message>
    <message>
      <source>5-hour limit</source>
      <translation>5 小时限额</translation>
    </message>
    <message>
      <source>7 days</source>
      <translation>7 天</translation>
    </message>
    <message>
      <source>A WSL distribution</source>
      <translation>WSL 发行版</translation>
    </message>
    <message>
      <source>A binary file.</source>
      <translation>二进制文件。</translation>
    </message>
    <message>
      <source>A chat in this project is busy. Try again when it has finished.</source>
      <translation>此项目中有对话正在运行，请在其结束后重试。</translation>
    </message>
    <message>
      <source>A chat's name cannot be blank.</source>
      <translation>对话名称不能为空。</translation>
    </message>
    <message>
      <source>A checkpoint is damaged: part of it is missing.</source>
      <translation>检查点已损坏：缺少一部分。</translation>
    </message>
    <message>
      <source>A checkpoint may also hold what others changed during its turn.</source>
      <translation>检查点也可能包含该轮期间其他人所做的更改。</translation>
    </message>
    <message>
      <source>A checkpoint was taken late, so this may include changes that the agent did not make.</source>
      <translation>检查点创建得较晚，因此可能包含并非智能体所做的更改。</translation>
    </message>
    <message>
      <source>A chosen skill is not available. Remove it and send again.</source>
      <translation>所选的某个技能不可用。请移除后重新发送。</translation>
    </message>
    <message>
      <source>A command created files that git, an editor or an agent may run by itself. Check them:</source>
      <translation>命令创建了可能被 git、编辑器或智能体自动运行的文件，请检查：</translation>
    </message>
    <message>
      <source>A command created files that git, an editor or an agent may run by itself. They were moved to {path}:</source>
      <translation>一条命令创建了 git、编辑器或智能体可能自行运行的文件。它们已被移到 {path}：</translation>
    </message>
    <message>
      <source>A command that fails now, such as pytest -q</source>
      <translation>现在会失败的命令，例如 pytest -q</translation>
    </message>
    <message>
      <source>A command that runs the rest of its line there</source>
      <translation>能在那里执行其后内容的命令</translation>
    </message>
    <message>
      <source>A file became a link.</source>
      <translation>文件变成了链接。</translation>
    </message>
    <message>
      <source>A file of {size}</source>
      <translation>{size} 的文件</translation>
    </message>
    <message>
      <source>A folder’s own hooks, plugins and servers run only if you trust it. Remove a folder to be asked about it again.</source>
      <translation>只有在你信任某个文件夹时，它自己的钩子、插件和服务器才会运行。移除文件夹后会再次询问。</translation>
    </message>
    <message>
      <source>A link became a file.</source>
      <translation>链接变成了文件。</translation>
    </message>
    <message>
      <source>A long chat can take a few minutes.</source>
      <translation>较长的对话可能需要几分钟。</translation>
    </message>
    <message>
      <source>A merge or rebase is under way in this worktree. Finish or abort it first.</source>
      <translation>此工作树中有正在进行的合并或变基。请先完成或中止。</translation>
    </message>
    <message>
      <source>A newer Loop Desktop has set it up. Update the one on this computer.</source>
      <translation>它已由更新版本的 Loop Desktop 设置。请更新这台电脑上的版本。</translation>
    </message>
    <message>
      <source>A parameter is missing or wrong: {error}</source>
      <translation>参数缺失或有误：{error}</translation>
    </message>
    <message>
      <source>A program on this computer (stdio)</source>
      <translation>本机上的程序（stdio）</translation>
    </message>
    <message>
      <source>A project must be the full path of a folder.</source>
      <translation>项目须为文件夹的完整路径。</translation>
    </message>
    <message>
      <source>A project needs a name.</source>
      <translation>项目需要一个名称。</translation>
    </message>
    <message>
      <source>A prompt could not be sent to {machine}, and is a draft again. {cause}</source>
      <translation>一条提示无法发送到 {machine}，已恢复为草稿。{cause}</translation>
    </message>
    <message>
      <source>A prompt needs text, an image or a file.</source>
      <translation>提示须包含文字、图片或文件。</translation>
    </message>
    <message>
      <source>A search is running in this folder already.</source>
      <translation>此文件夹中已有一次查找在进行。</translation>
    </message>
    <message>
      <source>A separate copy of the project</source>
      <translation>项目的独立副本</translation>
    </message>
    <message>
      <source>A server’s address starts with http:// or https://.</source>
      <translation>服务器地址须以 http:// 或 https:// 开头。</translation>
    </message>
    <message>
      <source>A server’s name is made of the letters A to Z, digits, - and _.</source>
      <translation>服务器名称只能由字母 A 到 Z、数字、- 和 _ 组成。</translation>
    </message>
    <message>
      <source>A session that is open now gets the hooks when you start it again.</source>
      <translation>已打开的会话在重新启动后才会使用钩子。</translation>
    </message>
    <message>
      <source>A sub-agent is asking.</source>
      <translation>子智能体正在请求。</translation>
    </message>
    <message>
      <source>A turn has no checkpoint, so it cannot be undone. {reason}</source>
      <translation>有一轮没有检查点，因此无法撤销。{reason}</translation>
    </message>
    <message>
      <source>A turn that asks you something cannot finish, because this version cannot answer it. If you stop the turns, your chats, drafts and queued prompts are kept.</source>
      <translation>向你提问的轮次无法完成，因为当前版本无法回答它。停止这些轮次后，你的聊天、草稿和排队的提示词都会保留。</translation>
    </message>
    <message>
      <source>A worktree needs a git repository, and {path} is not in one.</source>
      <translation>工作树需要 git 仓库，而 {path} 不在仓库中。</translation>
    </message>
    <message>
      <source>A worktree starts from a commit, and {path} has none yet.</source>
      <translation>工作树要从一次提交开始，而 {path} 还没有提交。</translation>
    </message>
    <message>
      <source>API key</source>
      <translation>API 密钥</translation>
    </message>
    <message>
      <source>About Loop Desktop</source>
      <translation>关于 Loop Desktop</translation>
    </message>
    <message>
      <source>About this chat</source>
      <translation>关于此对话</translation>
    </message>
    <message>
      <source>Accept the plan</source>
      <translation>接受计划</translation>
    </message>
    <message>
      <source>Act without a plan</source>
      <translation>不做计划直接执行</translation>
    </message>
    <message>
      <source>Actions</source>
      <translation>操作</translation>
    </message>
    <message>
      <source>Active</source>
      <translation>进行中</translation>
    </message>
    <message>
      <source>Add</source>
      <translation>添加</translation>
    </message>
    <message>
      <source>Add a command</source>
      <translation>添加命令</translation>
    </message>
    <message>
      <source>Add a folder…</source>
      <translation>添加文件夹…</translation>
    </message>
    <message>
      <source>Add a machine</source>
      <translation>添加机器</translation>
    </message>
    <message>
      <source>Add a machine…</source>
      <translation>添加机器…</translation>
    </message>
    <message>
      <source>Add a model</source>
      <translation>添加模型</translation>
    </message>
    <message>
      <source>Add a model…</source>
      <translation>添加模型…</translation>
    </message>
    <message>
      <source>Add a server…</source>
      <translation>添加服务器…</translation>
    </message>
    <message>
      <source>Add an MCP server</source>
      <translation>添加 MCP 服务器</translation>
    </message>
    <message>
      <source>Add an agent</source>
      <translation>添加智能体</translation>
    </message>
    <message>
      <source>Add another agent</source>
      <translation>添加其他智能体</translation>
    </message>
    <message>
      <source>Add comment</source>
      <translation>添加评论</translation>
    </message>
    <message>
      <source>Add to the queue</source>
      <translation>加入队列</translation>
    </message>
    <message>
      <source>Add up tokens and cost.</source>
      <translation>汇总 token 与费用。</translation>
    </message>
    <message>
      <source>Added</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>Address</source>
      <translation>地址</translation>
    </message>
    <message>
      <source>After</source>
      <translation>之后</translation>
    </message>
    <message>
      <source>After {row}</source>
      <translation>{row}之后</translation>
    </message>
    <message>
      <source>Against the start</source>
      <translation>与起点比较</translation>
    </message>
    <message>
      <source>Against {agent}</source>
      <translation>与 {agent} 比较</translation>
    </message>
    <message>
      <source>Agent</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>Agents</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>Agents can keep working with the window closed. Their questions wait until you open it again.</source>
      <translation>窗口关闭后智能体可以继续工作。它们的问题会等到你再次打开窗口。</translation>
    </message>
    <message>
      <source>Agents run there, with its files and its sign-ins. They go on when this computer is away.</source>
      <translation>智能体在那里运行，使用那里的文件和登录信息。这台电脑离线时它们也会继续。</translation>
    </message>
    <message>
      <source>All</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>All agents</source>
      <translation>所有智能体</translation>
    </message>
    <message>
      <source>All terminals</source>
      <translation>所有终端</translation>
    </message>
    <message>
      <source>All tools</source>
      <translation>全部工具</translation>
    </message>
    <message>
      <source>Allow</source>
      <translation>允许</translation>
    </message>
    <message>
      <source>Allow for this chat</source>
      <translation>在此对话中允许</translation>
    </message>
    <message>
      <source>Allow once</source>
      <translation>允许一次</translation>
    </message>
    <message>
      <source>Allow this action?</source>
      <translation>允许此操作吗？</translation>
    </message>
    <message>
      <source>Allow this change?</source>
      <translation>允许此更改吗？</translation>
    </message>
    <message>
      <source>Allow this command?</source>
      <translation>允许此命令吗？</translation>
    </message>
    <message>
      <source>Allowed</source>
      <translation>已允许</translation>
    </message>
    <message>
      <source>Allowed tools</source>
      <translation>允许的工具</translation>
    </message>
    <message>
      <source>Already in the list, and left unchanged: {names}</source>
      <translation>已在列表中，未作更改：{names}</translation>
    </message>
    <message>
      <source>Also changed, but cannot be undone: {paths}</source>
      <translation>以下内容也有改动，但无法撤销：{paths}</translation>
    </message>
    <message>
      <source>Also delete Loop Desktop’s chats and checkpoints there</source>
      <translation>同时删除那里 Loop Desktop 的聊天和检查点</translation>
    </message>
    <message>
      <source>Always allow</source>
      <translation>始终允许</translation>
    </message>
    <message>
      <source>Always expand groups of tool calls</source>
      <translation>始终展开工具调用分组</translation>
    </message>
    <message>
      <source>An API key or a local server</source>
      <translation>API 密钥或本地服务器</translation>
    </message>
    <message>
      <source>An MCP server gives agents more tools. Each agent that supports MCP gets them when it next starts.</source>
      <translation>MCP 服务器为智能体提供更多工具。支持 MCP 的智能体会在下次启动时获得这些工具。</translation>
    </message>
    <message>
      <source>An address (HTTP)</source>
      <translation>网址（HTTP）</translation>
    </message>
    <message>
      <source>An address (SSE, the older kind)</source>
      <translation>网址（SSE，旧方式）</translation>
    </message>
    <message>
      <source>An address, such as {example}</source>
      <translation>地址，例如 {example}</translation>
    </message>
    <message>
      <source>An agent</source>
      <translation>某个智能体</translation>
    </message>
    <message>
      <source>An agent asks before it changes anything, unless you choose otherwise here or in its own settings.</source>
      <translation>智能体在更改任何内容前都会先询问，除非你在这里或它自己的设置中另作选择。</translation>
    </message>
    <message>
      <source>An agent could hide your data in an image’s address. Loading the image would send it to that site.</source>
      <translation>智能体可能把你的数据藏在图片地址中，加载图片就会把数据发给该网站。</translation>
    </message>
    <message>
      <source>An agent is working</source>
      <translation>有智能体正在工作</translation>
    </message>
    <message>
      <source>An agent is working in {path}. Stop it, or wait for it to finish.</source>
      <translation>有智能体正在 {path} 中工作。请先停止它，或等它完成。</translation>
    </message>
    <message>
      <source>An attached image is damaged.</source>
      <translation>附加的图片已损坏。</translation>
    </message>
    <message>
      <source>An empty file.</source>
      <translation>空文件。</translation>
    </message>
    <message>
      <source>An empty name brings back the chat's own title.</source>
      <translation>名称留空将恢复对话原有的标题。</translation>
    </message>
    <message>
      <source>An unreadable file</source>
      <translation>无法读取的文件</translation>
    </message>
    <message numerus="yes">
      <source>And {n} more files</source>
      <translation>
        <numerusform>还有 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Animations</source>
      <translation>动画</translation>
    </message>
    <message>
      <source>Another agent is at work in {folder}</source>
      <translation>另一个智能体正在 {folder} 中工作</translation>
    </message>
    <message>
      <source>Another agent worked in this folder at the same time.</source>
      <translation>另一个智能体同时在此文件夹中工作。</translation>
    </message>
    <message>
      <source>Another branch has been checked out meanwhile. Try again.</source>
      <translation>期间已检出了另一个分支。请重试。</translation>
    </message>
    <message>
      <source>Another process seems to be writing this session. Sending a prompt here could mix the two.</source>
      <translation>似乎有另一个进程正在写入此会话。在这里发送提示可能使两边的内容混在一起。</translation>
    </message>
    <message>
      <source>Another version of Loop Desktop has been installed. Quit, and start it again.</source>
      <translation>已安装另一个版本的 Loop Desktop。请退出后重新启动。</translation>
    </message>
    <message>
      <source>Another version of Loop Desktop is running. Quit it first.</source>
      <translation>另一个版本的 Loop Desktop 正在运行，请先退出它。</translation>
    </message>
    <message numerus="yes">
      <source>Another version of Loop Desktop is still working in {n} chats. You can send prompts once it has finished.</source>
      <translation>
        <numerusform>另一个版本的 Loop Desktop 仍在 {n} 个对话中工作。它完成后即可发送提示。</numerusform>
      </translation>
    </message>
    <message>
      <source>Answer</source>
      <translation>回答</translation>
    </message>
    <message>
      <source>Answer the approval first.</source>
      <translation>请先处理审批。</translation>
    </message>
    <message>
      <source>Answer the question first.</source>
      <translation>请先回答问题。</translation>
    </message>
    <message>
      <source>Answering the agent</source>
      <translation>回应智能体</translation>
    </message>
    <message>
      <source>Any agent</source>
      <translation>任意智能体</translation>
    </message>
    <message>
      <source>Any agent that supports the Agent Client Protocol (ACP) works here.</source>
      <translation>任何支持 Agent Client Protocol (ACP) 的智能体都可以在这里使用。</translation>
    </message>
    <message>
      <source>Any project</source>
      <translation>任意项目</translation>
    </message>
    <message>
      <source>Any time</source>
      <translation>任意时间</translation>
    </message>
    <message>
      <source>Appearance</source>
      <translation>外观</translation>
    </message>
    <message>
      <source>Approved</source>
      <translation>已批准</translation>
    </message>
    <message>
      <source>Archive</source>
      <translation>归档</translation>
    </message>
    <message>
      <source>Archive or unarchive chat</source>
      <translation>归档或取消归档对话</translation>
    </message>
    <message>
      <source>Archived chats</source>
      <translation>已归档的对话</translation>
    </message>
    <message>
      <source>As the files are now</source>
      <translation>文件的当前状态</translation>
    </message>
    <message>
      <source>Ask</source>
      <translation>询问</translation>
    </message>
    <message>
      <source>Ask an agent to fix it</source>
      <translation>让智能体修复</translation>
    </message>
    <message>
      <source>Ask anything, / for commands, @ for files, ! to run</source>
      <translation>随便问，/ 选命令，@ 选文件，! 运行命令</translation>
    </message>
    <message>
      <source>Ask before changes</source>
      <translation>更改前先询问</translation>
    </message>
    <message>
      <source>Ask for a review</source>
      <translation>请求审查</translation>
    </message>
    <message>
      <source>Ask for a review…</source>
      <translation>请求审查…</translation>
    </message>
    <message>
      <source>Ask for these changes</source>
      <translation>要求这些修改</translation>
    </message>
    <message>
      <source>Ask the agent to fix it</source>
      <translation>让该智能体修复</translation>
    </message>
    <message numerus="yes">
      <source>Asked {n} questions</source>
      <translation>
        <numerusform>提了 {n} 个问题</numerusform>
      </translation>
    </message>
    <message>
      <source>Asking GitHub…</source>
      <translation>正在询问 GitHub…</translation>
    </message>
    <message>
      <source>Asks before every change</source>
      <translation>每次更改前都会询问</translation>
    </message>
    <message>
      <source>Asks before it changes a file</source>
      <translation>更改文件前会询问</translation>
    </message>
    <message>
      <source>Assistant</source>
      <translation>助手</translation>
    </message>
    <message>
      <source>At the oldest checkpoint</source>
      <translation>最早的检查点</translation>
    </message>
    <message>
      <source>Attach files…</source>
      <translation>附加文件…</translation>
    </message>
    <message>
      <source>Attach images or text files</source>
      <translation>附加图片或文本文件</translation>
    </message>
    <message>
      <source>Attach output</source>
      <translation>附加输出</translation>
    </message>
    <message>
      <source>Attach the output of your last ! command</source>
      <translation>附加上一条 ! 命令的输出</translation>
    </message>
    <message>
      <source>Attach to the next prompt</source>
      <translation>附加到下一条提示</translation>
    </message>
    <message>
      <source>Attachment</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Attachments</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Attempts</source>
      <translation>尝试</translation>
    </message>
    <message>
      <source>Attempts cannot start from a pull request, because the check would run its code unasked.</source>
      <translation>不能从拉取请求开始多个尝试，因为检查会未经询问就运行其中的代码。</translation>
    </message>
    <message>
      <source>Audio</source>
      <translation>音频</translation>
    </message>
    <message>
      <source>Back</source>
      <translation>返回</translation>
    </message>
    <message>
      <source>Back (Esc)</source>
      <translation>返回 (Esc)</translation>
    </message>
    <message>
      <source>Back to chats</source>
      <translation>返回对话</translation>
    </message>
    <message>
      <source>Back up your chats?</source>
      <translation>备份你的对话？</translation>
    </message>
    <message>
      <source>Background jobs</source>
      <translation>后台任务</translation>
    </message>
    <message>
      <source>Background work ended with the agent: {titles}</source>
      <translation>后台任务已随智能体结束：{titles}</translation>
    </message>
    <message>
      <source>Backups</source>
      <translation>备份</translation>
    </message>
    <message>
      <source>Backups of files that you undid or discarded</source>
      <translation>你撤销或放弃的文件的备份</translation>
    </message>
    <message>
      <source>Base branch</source>
      <translation>目标分支</translation>
    </message>
    <message>
      <source>Before</source>
      <translation>之前</translation>
    </message>
    <message>
      <source>Blocked</source>
      <translation>已阻止</translation>
    </message>
    <message>
      <source>Both sides changed some files. Taking a side decides only the lines in conflict, and keeps the other changes of both. Files that are replaced are backed up first.</source>
      <translation>双方都修改了一些文件。选择一方只决定有冲突的行，双方的其他修改都会保留。被替换的文件会先备份。</translation>
    </message>
    <message>
      <source>Branch</source>
      <translation>分支</translation>
    </message>
    <message>
      <source>Branch from here</source>
      <translation>从这里分支</translation>
    </message>
    <message>
      <source>Branch from here…</source>
      <translation>从这里分支…</translation>
    </message>
    <message>
      <source>Branch name</source>
      <translation>分支名称</translation>
    </message>
    <message>
      <source>Branch name (it starts with {prefix})</source>
      <translation>分支名称（以 {prefix} 开头）</translation>
    </message>
    <message>
      <source>Branch: {title}</source>
      <translation>分支：{title}</translation>
    </message>
    <message>
      <source>Branched from another chat</source>
      <translation>分支自另一个对话</translation>
    </message>
    <message>
      <source>Bring a worktree’s work into the main checkout.</source>
      <translation>将工作树中的工作并入主检出目录。</translation>
    </message>
    <message numerus="yes">
      <source>Bring in the other {n} files</source>
      <translation>
        <numerusform>带入其余 {n} 个文件</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Bring in {n} files</source>
      <translation>
        <numerusform>合入 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Bring into the main checkout…</source>
      <translation>合入主工作区…</translation>
    </message>
    <message>
      <source>Bring the search index up to date, printing progress as JSON lines.</source>
      <translation>更新搜索索引，并以 JSON 行输出进度。</translation>
    </message>
    <message>
      <source>Bring this work into the main checkout?</source>
      <translation>要把这些工作合入主工作区吗？</translation>
    </message>
    <message>
      <source>Built-in</source>
      <translation>内置</translation>
    </message>
    <message>
      <source>Cache read</source>
      <translation>缓存读取</translation>
    </message>
    <message>
      <source>Cache write</source>
      <translation>缓存写入</translation>
    </message>
    <message>
      <source>Cached</source>
      <translation>缓存</translation>
    </message>
    <message>
      <source>Call {target}</source>
      <translation>调用 {target}</translation>
    </message>
    <message>
      <source>Called tools</source>
      <translation>已调用工具</translation>
    </message>
    <message>
      <source>Called {done}</source>
      <translation>已调用 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Called {n} tools</source>
      <translation>
        <numerusform>调用了 {n} 个工具</numerusform>
      </translation>
    </message>
    <message>
      <source>Calling {target}</source>
      <translation>正在调用 {target}</translation>
    </message>
    <message>
      <source>Can send your requests and keys elsewhere</source>
      <translation>可能把你的请求和密钥发往别处</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Cannot be checked, and may run programs</source>
      <translation>无法检查，可能会运行程序</translation>
    </message>
    <message>
      <source>Card of changed files</source>
      <translation>已更改文件卡片</translation>
    </message>
    <message>
      <source>Carry it out</source>
      <translation>执行计划</translation>
    </message>
    <message>
      <source>Caution</source>
      <translation>警示</translation>
    </message>
    <message>
      <source>Change</source>
      <translation>更改</translation>
    </message>
    <message>
      <source>Change keyboard shortcuts</source>
      <translation>修改快捷键</translation>
    </message>
    <message>
      <source>Changed files</source>
      <translation>更改的文件</translation>
    </message>
    <message>
      <source>Changed, but without a diff, such as ignored or large files: {paths}.</source>
      <translation>有改动但不显示差异（如被忽略的文件或大文件）：{paths}。</translation>
    </message>
    <message>
      <source>Changes</source>
      <translation>更改</translation>
    </message>
    <message>
      <source>Changes are saved as you make them.</source>
      <translation>更改会即时保存。</translation>
    </message>
    <message>
      <source>Changes how an agent works</source>
      <translation>改变智能体的工作方式</translation>
    </message>
    <message>
      <source>Changes nothing until you approve a plan</source>
      <translation>在你批准计划之前不做任何更改</translation>
    </message>
    <message>
      <source>Changes requested</source>
      <translation>已要求修改</translation>
    </message>
    <message>
      <source>Changes the project</source>
      <translation>会更改项目</translation>
    </message>
    <message>
      <source>Changes the project's files without asking</source>
      <translation>不经询问即更改项目文件</translation>
    </message>
    <message>
      <source>Changes: extend the selection down</source>
      <translation>更改：向下扩展选择</translation>
    </message>
    <message>
      <source>Changes: extend the selection up</source>
      <translation>更改：向上扩展选择</translation>
    </message>
    <message>
      <source>Changes: next tab</source>
      <translation>更改：下一个标签页</translation>
    </message>
    <message>
      <source>Chat</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Chat folders</source>
      <translation>对话文件夹</translation>
    </message>
    <message>
      <source>Chats</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Chats that your agents save appear here.</source>
      <translation>智能体保存的对话会显示在这里。</translation>
    </message>
    <message>
      <source>Chats whose originals are gone will be lost permanently.</source>
      <translation>原件已不存在的对话将永久丢失。</translation>
    </message>
    <message>
      <source>Check</source>
      <translation>检查</translation>
    </message>
    <message>
      <source>Check first: {reason}</source>
      <translation>请先确认：{reason}</translation>
    </message>
    <message>
      <source>Checked with {command}</source>
      <translation>用 {command} 检查</translation>
    </message>
    <message>
      <source>Checking that it starts…</source>
      <translation>正在检查能否启动…</translation>
    </message>
    <message>
      <source>Checking…</source>
      <translation>正在检查…</translation>
    </message>
    <message>
      <source>Checkpoints</source>
      <translation>检查点</translation>
    </message>
    <message>
      <source>Checkpoints are off in a home or root folder. Start the chat in a project's own folder.</source>
      <translation>主目录或根目录中不启用检查点。请在项目自己的文件夹中开始对话。</translation>
    </message>
    <message>
      <source>Checkpoints are off in the settings</source>
      <translation>设置中已关闭检查点</translation>
    </message>
    <message>
      <source>Checkpoints are off, because git is not installed.</source>
      <translation>未安装 git，因此检查点已关闭。</translation>
    </message>
    <message>
      <source>Checkpoints use {size} now. Files that you undo or discard are backed up for at least 30 days.</source>
      <translation>检查点目前占用 {size}。撤销或丢弃的文件至少备份 30 天。</translation>
    </message>
    <message>
      <source>Checks passed</source>
      <translation>检查已通过</translation>
    </message>
    <message>
      <source>Check’s output</source>
      <translation>检查输出</translation>
    </message>
    <message>
      <source>Choose</source>
      <translation>选择</translation>
    </message>
    <message>
      <source>Choose a command and press Enter. Then press its new shortcut.</source>
      <translation>选择一个命令并按 Enter，然后按下新的快捷键。</translation>
    </message>
    <message>
      <source>Choose a folder…</source>
      <translation>选择文件夹…</translation>
    </message>
    <message>
      <source>Choose a model, or type its name.</source>
      <translation>请选择模型，或输入其名称。</translation>
    </message>
    <message>
      <source>Choose a project</source>
      <translation>选择项目</translation>
    </message>
    <message>
      <source>Choose a project folder</source>
      <translation>选择项目文件夹</translation>
    </message>
    <message>
      <source>Choose an agent</source>
      <translation>选择智能体</translation>
    </message>
    <message>
      <source>Choose at least {n}.</source>
      <translation>至少选择 {n} 项。</translation>
    </message>
    <message>
      <source>Choose at most {n}.</source>
      <translation>最多选择 {n} 项。</translation>
    </message>
    <message>
      <source>Choose the model</source>
      <translation>选择模型</translation>
    </message>
    <message>
      <source>Choose the model…</source>
      <translation>选择模型…</translation>
    </message>
    <message>
      <source>Choose the mode…</source>
      <translation>选择模式…</translation>
    </message>
    <message>
      <source>Choose this folder</source>
      <translation>选择此文件夹</translation>
    </message>
    <message>
      <source>Claude Code deletes its chats after 30 days. Keep a backup, so that you don’t lose them.</source>
      <translation>Claude Code 会在 30 天后删除其对话。保留备份，以免丢失。</translation>
    </message>
    <message numerus="yes">
      <source>Clean up {n} merged worktrees?</source>
      <translation>
        <numerusform>清理 {n} 个已合并的工作树？</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Clean up {n} merged worktrees…</source>
      <translation>
        <numerusform>清理 {n} 个已合并的工作树…</numerusform>
      </translation>
    </message>
    <message>
      <source>Cleaning up removes the merged ones with their branches, and archives their chats.</source>
      <translation>清理会移除已合并的工作树及其分支，并归档它们的对话。</translation>
    </message>
    <message>
      <source>Cleaning up…</source>
      <translation>正在清理…</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清空</translation>
    </message>
    <message>
      <source>Clear the selection</source>
      <translation>清除选择</translation>
    </message>
    <message>
      <source>Clearing restarts this agent. Stop its background jobs first.</source>
      <translation>清空会重启此智能体。请先停止它的后台任务。</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Close (Esc)</source>
      <translation>关闭 (Esc)</translation>
    </message>
    <message>
      <source>Close the sidebar</source>
      <translation>关闭侧边栏</translation>
    </message>
    <message>
      <source>Close this terminal?</source>
      <translation>关闭此终端？</translation>
    </message>
    <message>
      <source>Closed</source>
      <translation>已关闭</translation>
    </message>
    <message>
      <source>Code</source>
      <translation>代码</translation>
    </message>
    <message>
      <source>Code in {language}</source>
      <translation>{language} 代码</translation>
    </message>
    <message>
      <source>Codex runs these hooks only once you trust them: start Codex, and answer “Hooks need review”.</source>
      <translation>信任这些钩子后 Codex 才会运行它们：请启动 Codex，并回答“Hooks need review”。</translation>
    </message>
    <message>
      <source>Collapse</source>
      <translation>折叠</translation>
    </message>
    <message>
      <source>Collapse all</source>
      <translation>全部折叠</translation>
    </message>
    <message>
      <source>Collapse, or scroll left</source>
      <translation>折叠，或向左滚动</translation>
    </message>
    <message>
      <source>Command</source>
      <translation>命令</translation>
    </message>
    <message>
      <source>Command palette</source>
      <translation>命令面板</translation>
    </message>
    <message>
      <source>Command, such as npm test</source>
      <translation>命令，例如 npm test</translation>
    </message>
    <message>
      <source>Commands</source>
      <translation>命令</translation>
    </message>
    <message>
      <source>Comment</source>
      <translation>评论</translation>
    </message>
    <message>
      <source>Comment on these lines</source>
      <translation>评论这些行</translation>
    </message>
    <message>
      <source>Comment on {place}</source>
      <translation>对 {place} 的评论</translation>
    </message>
    <message>
      <source>Commit</source>
      <translation>提交</translation>
    </message>
    <message>
      <source>Commit message</source>
      <translation>提交说明</translation>
    </message>
    <message>
      <source>Commit to {branch}</source>
      <translation>提交到 {branch}</translation>
    </message>
    <message>
      <source>Committed to {branch}, without {paths}</source>
      <translation>已提交到 {branch}，不含 {paths}</translation>
    </message>
    <message>
      <source>Committed to {branch}.</source>
      <translation>已提交到 {branch}。</translation>
    </message>
    <message>
      <source>Commit…</source>
      <translation>提交…</translation>
    </message>
    <message>
      <source>Compact</source>
      <translation>压缩</translation>
    </message>
    <message>
      <source>Compact the context</source>
      <translation>压缩上下文</translation>
    </message>
    <message>
      <source>Compacting context</source>
      <translation>正在压缩上下文</translation>
    </message>
    <message>
      <source>Compacting context · {duration}</source>
      <translation>正在压缩上下文 · {duration}</translation>
    </message>
    <message>
      <source>Compaction failed: {reason}</source>
      <translation>压缩失败：{reason}</translation>
    </message>
    <message>
      <source>Compaction was stopped.</source>
      <translation>压缩已停止。</translation>
    </message>
    <message>
      <source>Compare the attempts</source>
      <translation>比较各次尝试</translation>
    </message>
    <message>
      <source>Compare with</source>
      <translation>比较对象</translation>
    </message>
    <message>
      <source>Composer</source>
      <translation>输入框</translation>
    </message>
    <message>
      <source>Conflict, left as it is: {reason}</source>
      <translation>有冲突，保持原样：{reason}</translation>
    </message>
    <message>
      <source>Connect</source>
      <translation>连接</translation>
    </message>
    <message>
      <source>Connect to {machine}</source>
      <translation>连接到 {machine}</translation>
    </message>
    <message>
      <source>Connected</source>
      <translation>已连接</translation>
    </message>
    <message>
      <source>Connecting</source>
      <translation>正在连接</translation>
    </message>
    <message>
      <source>Connecting to {machine}…</source>
      <translation>正在连接 {machine}…</translation>
    </message>
    <message>
      <source>Connecting was cancelled.</source>
      <translation>连接已取消。</translation>
    </message>
    <message>
      <source>Contents</source>
      <translation>内容</translation>
    </message>
    <message>
      <source>Context cleared</source>
      <translation>上下文已清空</translation>
    </message>
    <message>
      <source>Context compacted</source>
      <translation>上下文已压缩</translation>
    </message>
    <message>
      <source>Context window</source>
      <translation>上下文窗口</translation>
    </message>
    <message>
      <source>Context: about {used} of {size} tokens</source>
      <translation>上下文：约 {used} / {size} 个 token</translation>
    </message>
    <message>
      <source>Context: about {used} tokens. The model's window is unknown.</source>
      <translation>上下文：约 {used} 个 token。模型的窗口大小未知。</translation>
    </message>
    <message>
      <source>Context: not measured yet</source>
      <translation>上下文：尚未测量</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Continue in another folder…</source>
      <translation>在另一个文件夹中继续…</translation>
    </message>
    <message>
      <source>Continue then</source>
      <translation>届时继续</translation>
    </message>
    <message>
      <source>Continue when the usage limit resets</source>
      <translation>用量限额重置后自动继续</translation>
    </message>
    <message>
      <source>Continue where you left off.</source>
      <translation>请从中断的地方继续。</translation>
    </message>
    <message>
      <source>Continue with</source>
      <translation>继续使用</translation>
    </message>
    <message>
      <source>Continue with an empty context</source>
      <translation>清空上下文后继续</translation>
    </message>
    <message>
      <source>Conversation</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Copied</source>
      <translation>已复制</translation>
    </message>
    <message>
      <source>Copied, because no shell is ready to take it without running it.</source>
      <translation>已复制，因为目前没有 shell 能在不执行的情况下接收它。</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Copy Mermaid source</source>
      <translation>复制 Mermaid 源码</translation>
    </message>
    <message>
      <source>Copy as Markdown</source>
      <translation>复制为 Markdown</translation>
    </message>
    <message>
      <source>Copy code</source>
      <translation>复制代码</translation>
    </message>
    <message>
      <source>Copy image</source>
      <translation>复制图片</translation>
    </message>
    <message>
      <source>Copy link address</source>
      <translation>复制链接地址</translation>
    </message>
    <message>
      <source>Copy message</source>
      <translation>复制消息</translation>
    </message>
    <message>
      <source>Copy path</source>
      <translation>复制路径</translation>
    </message>
    <message>
      <source>Copy response</source>
      <translation>复制回复</translation>
    </message>
    <message>
      <source>Copy row</source>
      <translation>复制此行</translation>
    </message>
    <message>
      <source>Copy table</source>
      <translation>复制表格</translation>
    </message>
    <message>
      <source>Copy the folder’s path</source>
      <translation>复制文件夹路径</translation>
    </message>
    <message>
      <source>Copy the plan</source>
      <translation>复制计划</translation>
    </message>
    <message>
      <source>Copy to the composer</source>
      <translation>复制到输入框</translation>
    </message>
    <message>
      <source>Copy version details</source>
      <translation>复制版本信息</translation>
    </message>
    <message>
      <source>Copy: {name}</source>
      <translation>复制：{name}</translation>
    </message>
    <message>
      <source>Copying the chat…</source>
      <translation>正在复制对话…</translation>
    </message>
    <message>
      <source>Copying…</source>
      <translation>正在复制…</translation>
    </message>
    <message>
      <source>Cost</source>
      <translation>费用</translation>
    </message>
    <message>
      <source>Cost per day</source>
      <translation>每日费用</translation>
    </message>
    <message>
      <source>Cost per month</source>
      <translation>每月费用</translation>
    </message>
    <message>
      <source>Cost per week</source>
      <translation>每周费用</translation>
    </message>
    <message>
      <source>Could not copy: the clipboard refused it</source>
      <translation>无法复制：剪贴板拒绝了写入</translation>
    </message>
    <message>
      <source>Create</source>
      <translation>创建</translation>
    </message>
    <message>
      <source>Create branch</source>
      <translation>创建分支</translation>
    </message>
    <message>
      <source>Ctrl+Enter</source>
      <translation>Ctrl+Enter</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Dark theme</source>
      <translation>深色主题</translation>
    </message>
    <message>
      <source>Day</source>
      <translation>日期</translation>
    </message>
    <message>
      <source>Decline</source>
      <translation>拒绝回答</translation>
    </message>
    <message>
      <source>Default</source>
      <translation>默认</translation>
    </message>
    <message>
      <source>Default mode</source>
      <translation>默认模式</translation>
    </message>
    <message>
      <source>Default mode of {agent}</source>
      <translation>{agent} 的默认模式</translation>
    </message>
    <message>
      <source>Delegate {target}</source>
      <translation>委派 {target}</translation>
    </message>
    <message>
      <source>Delegated {done}</source>
      <translation>已委派 {done}</translation>
    </message>
    <message>
      <source>Delegating {target}</source>
      <translation>正在委派 {target}</translation>
    </message>
    <message>
      <source>Delete</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Delete all backups?</source>
      <translation>删除所有备份？</translation>
    </message>
    <message>
      <source>Delete chat…</source>
      <translation>删除对话…</translation>
    </message>
    <message>
      <source>Delete the backups…</source>
      <translation>删除备份…</translation>
    </message>
    <message>
      <source>Delete this chat?</source>
      <translation>删除此对话吗？</translation>
    </message>
    <message>
      <source>Deleted</source>
      <translation>已删除</translation>
    </message>
    <message>
      <source>Delete…</source>
      <translation>删除…</translation>
    </message>
    <message>
      <source>Describe a task, or ask a question</source>
      <translation>描述一项任务，或提一个问题</translation>
    </message>
    <message>
      <source>Description</source>
      <translation>描述</translation>
    </message>
    <message>
      <source>Details</source>
      <translation>详情</translation>
    </message>
    <message>
      <source>Detect automatically</source>
      <translation>自动检测</translation>
    </message>
    <message>
      <source>Dev server</source>
      <translation>开发服务器</translation>
    </message>
    <message>
      <source>Diagram</source>
      <translation>图表</translation>
    </message>
    <message>
      <source>Did not start</source>
      <translation>未能启动</translation>
    </message>
    <message>
      <source>Discard all…</source>
      <translation>全部放弃…</translation>
    </message>
    <message>
      <source>Discard the others</source>
      <translation>丢弃其他尝试</translation>
    </message>
    <message>
      <source>Discard these changes?</source>
      <translation>要放弃这些改动吗？</translation>
    </message>
    <message numerus="yes">
      <source>Discard {n} attempts?</source>
      <translation>
        <numerusform>丢弃 {n} 个尝试？</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Discard {n} files</source>
      <translation>
        <numerusform>放弃 {n} 个文件的改动</numerusform>
      </translation>
    </message>
    <message>
      <source>Discarded</source>
      <translation>已丢弃</translation>
    </message>
    <message>
      <source>Discard…</source>
      <translation>放弃…</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>忽略</translation>
    </message>
    <message>
      <source>Distribution</source>
      <translation>发行版</translation>
    </message>
    <message>
      <source>Don’t continue</source>
      <translation>不要继续</translation>
    </message>
    <message>
      <source>Don’t trust</source>
      <translation>不信任</translation>
    </message>
    <message>
      <source>Downloading…</source>
      <translation>正在下载…</translation>
    </message>
    <message>
      <source>Downloading… {n} MB</source>
      <translation>正在下载… {n} MB</translation>
    </message>
    <message numerus="yes">
      <source>Downloading… {n} files</source>
      <translation>
        <numerusform>正在下载… {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Draft</source>
      <translation>草稿</translation>
    </message>
    <message>
      <source>Draw formulas and diagrams for the window.</source>
      <translation>为窗口绘制公式和图表。</translation>
    </message>
    <message>
      <source>Drawing took too long.</source>
      <translation>绘制耗时过长。</translation>
    </message>
    <message>
      <source>Each agent starts from the files and the conversation as they were before this turn, in a copy of the project that has nothing from later.</source>
      <translation>每个智能体都从本轮之前的文件和对话开始，所用的项目副本不含任何之后的内容。</translation>
    </message>
    <message>
      <source>Each runs in the chat’s folder when you choose it. Test is also used to check an agent’s work.</source>
      <translation>选择某个命令后，它会在对话的文件夹中运行。“测试”也用于检查智能体的工作。</translation>
    </message>
    <message>
      <source>Earlier match</source>
      <translation>更早的匹配项</translation>
    </message>
    <message>
      <source>Edit</source>
      <translation>编辑</translation>
    </message>
    <message>
      <source>Edit an MCP server</source>
      <translation>编辑 MCP 服务器</translation>
    </message>
    <message>
      <source>Edit and send again</source>
      <translation>编辑并重新发送</translation>
    </message>
    <message>
      <source>Edit and send again…</source>
      <translation>编辑并重新发送…</translation>
    </message>
    <message>
      <source>Edit queued prompt</source>
      <translation>编辑排队中的提示</translation>
    </message>
    <message>
      <source>Edit saved commands…</source>
      <translation>编辑已保存的命令…</translation>
    </message>
    <message>
      <source>Edit the project without asking</source>
      <translation>直接编辑项目，不询问</translation>
    </message>
    <message>
      <source>Edit {name}</source>
      <translation>编辑 {name}</translation>
    </message>
    <message>
      <source>Edit {target}</source>
      <translation>编辑 {target}</translation>
    </message>
    <message>
      <source>Edited files</source>
      <translation>已编辑文件</translation>
    </message>
    <message>
      <source>Edited {done}</source>
      <translation>已编辑 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Edited {n} files</source>
      <translation>
        <numerusform>已编辑 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Editing {target}</source>
      <translation>正在编辑 {target}</translation>
    </message>
    <message>
      <source>Editor command</source>
      <translation>编辑器命令</translation>
    </message>
    <message>
      <source>Effort</source>
      <translation>推理强度</translation>
    </message>
    <message>
      <source>End {target}</source>
      <translation>结束{target}</translation>
    </message>
    <message>
      <source>Ended background tasks</source>
      <translation>已结束后台任务</translation>
    </message>
    <message>
      <source>Ended {done}</source>
      <translation>已结束{done}</translation>
    </message>
    <message numerus="yes">
      <source>Ended {n} background tasks</source>
      <translation>
        <numerusform>结束了 {n} 个后台任务</numerusform>
      </translation>
    </message>
    <message>
      <source>Ending {target}</source>
      <translation>正在结束{target}</translation>
    </message>
    <message>
      <source>Enter a date and time, such as 2030-12-31T09:00:00Z.</source>
      <translation>请输入日期和时间，例如 2030-12-31T09:00:00Z。</translation>
    </message>
    <message>
      <source>Enter a date, such as 2030-12-31.</source>
      <translation>请输入日期，例如 2030-12-31。</translation>
    </message>
    <message>
      <source>Enter a full address, such as https://example.com.</source>
      <translation>请输入完整地址，例如 https://example.com。</translation>
    </message>
    <message>
      <source>Enter a number.</source>
      <translation>请输入数字。</translation>
    </message>
    <message>
      <source>Enter a whole number.</source>
      <translation>请输入整数。</translation>
    </message>
    <message>
      <source>Enter an email address.</source>
      <translation>请输入电子邮件地址。</translation>
    </message>
    <message>
      <source>Enter at least {n} characters.</source>
      <translation>请至少输入 {n} 个字符。</translation>
    </message>
    <message>
      <source>Enter at least {n}.</source>
      <translation>不能小于 {n}。</translation>
    </message>
    <message>
      <source>Enter at most {n} characters.</source>
      <translation>最多输入 {n} 个字符。</translation>
    </message>
    <message>
      <source>Enter at most {n}.</source>
      <translation>不能大于 {n}。</translation>
    </message>
    <message>
      <source>Enter lists a row’s chats, or opens a chat.</source>
      <translation>按 Enter 列出该行的对话，或打开对话。</translation>
    </message>
    <message>
      <source>Enter shows the changes. Shift and an arrow select several rows.</source>
      <translation>按 Enter 显示更改。按 Shift 和方向键可选择多行。</translation>
    </message>
    <message>
      <source>Error</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>Every command goes back to its default shortcut.</source>
      <translation>所有命令都将恢复默认快捷键。</translation>
    </message>
    <message>
      <source>Every command that runs the same programs, until the agent restarts</source>
      <translation>运行相同程序的所有命令，直到智能体重启</translation>
    </message>
    <message>
      <source>Every edit, until the agent restarts</source>
      <translation>所有编辑，直到智能体重启</translation>
    </message>
    <message>
      <source>Every use of {tool}</source>
      <translation>对 {tool} 的每次使用</translation>
    </message>
    <message>
      <source>Every use of {tool} in this chat</source>
      <translation>此对话中对 {tool} 的每次使用</translation>
    </message>
    <message>
      <source>Every use of {tool}, until the agent restarts</source>
      <translation>对 {tool} 的每次使用，直到智能体重启</translation>
    </message>
    <message>
      <source>Excluded tools</source>
      <translation>排除的工具</translation>
    </message>
    <message>
      <source>Execute</source>
      <translation>执行</translation>
    </message>
    <message>
      <source>Exited with status {code}</source>
      <translation>退出状态为 {code}</translation>
    </message>
    <message>
      <source>Expand</source>
      <translation>展开</translation>
    </message>
    <message>
      <source>Expand all</source>
      <translation>全部展开</translation>
    </message>
    <message>
      <source>Expand, or scroll right</source>
      <translation>展开，或向右滚动</translation>
    </message>
    <message>
      <source>Export chat</source>
      <translation>导出对话</translation>
    </message>
    <message>
      <source>Exporting…</source>
      <translation>正在导出…</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Extra high</source>
      <translation>极高</translation>
    </message>
    <message>
      <source>Extra usage limit</source>
      <translation>额外用量限额</translation>
    </message>
    <message>
      <source>Failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>Fetch</source>
      <translation>获取</translation>
    </message>
    <message>
      <source>Fetch from {remote}</source>
      <translation>从 {remote} 获取</translation>
    </message>
    <message>
      <source>Fetch it</source>
      <translation>从远程获取</translation>
    </message>
    <message>
      <source>Fetch {target}</source>
      <translation>获取 {target}</translation>
    </message>
    <message>
      <source>Fetched from {remote}.</source>
      <translation>已从 {remote} 获取。</translation>
    </message>
    <message>
      <source>Fetched pages</source>
      <translation>已获取网页</translation>
    </message>
    <message>
      <source>Fetched {done}</source>
      <translation>已获取 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Fetched {n} pages</source>
      <translation>
        <numerusform>获取了 {n} 个网页</numerusform>
      </translation>
    </message>
    <message>
      <source>Fetching the ACP registry…</source>
      <translation>正在获取 ACP 注册表…</translation>
    </message>
    <message>
      <source>Fetching {target}</source>
      <translation>正在获取 {target}</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>File card</source>
      <translation>文件卡片</translation>
    </message>
    <message>
      <source>Files</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>Files cannot be opened here.</source>
      <translation>这里无法打开文件。</translation>
    </message>
    <message>
      <source>Files may have changed</source>
      <translation>文件可能已改动</translation>
    </message>
    <message>
      <source>Files that cannot be backed up</source>
      <translation>无法备份的文件</translation>
    </message>
    <message>
      <source>Filter by file</source>
      <translation>按文件筛选</translation>
    </message>
    <message>
      <source>Filter by title, agent or project</source>
      <translation>按标题、智能体或项目筛选</translation>
    </message>
    <message>
      <source>Filter chats</source>
      <translation>筛选对话</translation>
    </message>
    <message>
      <source>Find a branch, or type # for a pull request</source>
      <translation>查找分支，或输入 # 选择拉取请求</translation>
    </message>
    <message>
      <source>Find a command or a key</source>
      <translation>查找命令或快捷键</translation>
    </message>
    <message>
      <source>Find a mode</source>
      <translation>查找模式</translation>
    </message>
    <message>
      <source>Find a project, or type a path</source>
      <translation>查找项目，或输入路径</translation>
    </message>
    <message>
      <source>Find an agent or a model, or type a command</source>
      <translation>查找智能体或模型，或输入命令</translation>
    </message>
    <message>
      <source>Find in chat</source>
      <translation>在对话中查找</translation>
    </message>
    <message>
      <source>Find in chat, while reading</source>
      <translation>在对话中查找（阅读时）</translation>
    </message>
    <message>
      <source>Find in the terminal</source>
      <translation>在终端中查找</translation>
    </message>
    <message>
      <source>Find the turn that broke a check, on a copy of the project.</source>
      <translation>在项目副本上查找导致检查失败的轮次。</translation>
    </message>
    <message>
      <source>Find the turn that broke it</source>
      <translation>查找出问题的轮次</translation>
    </message>
    <message>
      <source>Finding and copying</source>
      <translation>查找与复制</translation>
    </message>
    <message>
      <source>Finished</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>Fix what the attached checks and review comments show.</source>
      <translation>请修复所附检查和审查评论指出的问题。</translation>
    </message>
    <message>
      <source>Folder</source>
      <translation>文件夹</translation>
    </message>
    <message>
      <source>Follow new content</source>
      <translation>跟随新内容</translation>
    </message>
    <message>
      <source>Follow new content after each prompt</source>
      <translation>每次发送提示后跟随新内容</translation>
    </message>
    <message>
      <source>Follow the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Following new content</source>
      <translation>正在跟随新内容</translation>
    </message>
    <message>
      <source>Force push</source>
      <translation>强制推送</translation>
    </message>
    <message>
      <source>Force push…</source>
      <translation>强制推送…</translation>
    </message>
    <message>
      <source>Formula</source>
      <translation>公式</translation>
    </message>
    <message>
      <source>Forward and open</source>
      <translation>转发并打开</translation>
    </message>
    <message>
      <source>Forward port {port} from {machine}?</source>
      <translation>转发 {machine} 的端口 {port}？</translation>
    </message>
    <message>
      <source>Forwarding {ports}</source>
      <translation>正在转发{ports}</translation>
    </message>
    <message>
      <source>Found it. The check passes just before this, and fails just after:</source>
      <translation>找到了。检查在此之前通过，之后失败：</translation>
    </message>
    <message>
      <source>Found it: your edits before {time}.</source>
      <translation>找到了：你在 {time} 之前的编辑。</translation>
    </message>
    <message>
      <source>Found it: {agent}’s turn at {time}.</source>
      <translation>找到了：{agent} 在 {time} 的轮次。</translation>
    </message>
    <message>
      <source>From {first} to {second}</source>
      <translation>从 {first} 到 {second}</translation>
    </message>
    <message>
      <source>Full access</source>
      <translation>完全访问</translation>
    </message>
    <message>
      <source>Full screen</source>
      <translation>全屏</translation>
    </message>
    <message>
      <source>Gathering the files for {machine}…</source>
      <translation>正在为 {machine} 准备文件…</translation>
    </message>
    <message>
      <source>General</source>
      <translation>通用</translation>
    </message>
    <message>
      <source>Get undo for turns in your terminal, with what their commands change.</source>
      <translation>让终端中的轮次也能撤销，包括其命令所做的更改。</translation>
    </message>
    <message>
      <source>Git could not be started in {path}: {reason}.</source>
      <translation>无法在 {path} 中启动 Git：{reason}。</translation>
    </message>
    <message>
      <source>Git could not sign in to {remote}. Check your password, token or SSH key, and try again.</source>
      <translation>Git 无法登录 {remote}。请检查密码、令牌或 SSH 密钥后重试。</translation>
    </message>
    <message>
      <source>Git failed: {reason}</source>
      <translation>Git 失败：{reason}</translation>
    </message>
    <message>
      <source>Git is not installed.</source>
      <translation>未安装 Git。</translation>
    </message>
    <message>
      <source>Git or one of its hooks failed, so no worktree was made. {output}</source>
      <translation>git 或它的某个钩子失败了，因此没有创建工作树。{output}</translation>
    </message>
    <message>
      <source>Git or one of your hooks stopped this. Fix what it printed above, and try again.</source>
      <translation>Git 或你的某个钩子中止了此操作。请修复上方输出的问题后重试。</translation>
    </message>
    <message>
      <source>Git refuses this repository, because another user owns it. If you trust it, run: {command}</source>
      <translation>此仓库属于另一个用户，git 拒绝使用它。如果你信任它，请运行：{command}</translation>
    </message>
    <message>
      <source>Git, an editor or an agent may later run what this file says, outside the sandbox.</source>
      <translation>Git、编辑器或智能体之后可能在沙箱之外运行此文件的内容。</translation>
    </message>
    <message>
      <source>GitHub no longer accepts gh’s sign-in. Run: gh auth login</source>
      <translation>GitHub 不再接受 gh 的登录。请运行：gh auth login</translation>
    </message>
    <message>
      <source>GitHub’s gh is not installed, so pull requests are not shown.</source>
      <translation>未安装 GitHub 的 gh，因此不显示拉取请求。</translation>
    </message>
    <message>
      <source>Give a command that fails now with --check.</source>
      <translation>请用 --check 给出一条现在会失败的命令。</translation>
    </message>
    <message>
      <source>Give a command that fails now, such as the project’s tests.</source>
      <translation>请给出一条现在会失败的命令，例如项目的测试。</translation>
    </message>
    <message>
      <source>Give a prompt with --prompt.</source>
      <translation>请用 --prompt 给出提示。</translation>
    </message>
    <message>
      <source>Give an answer, or skip the question.</source>
      <translation>请作答，或跳过此问题。</translation>
    </message>
    <message>
      <source>Give each command a name of its own.</source>
      <translation>请为每个命令取一个不同的名称。</translation>
    </message>
    <message>
      <source>Give something to search for.</source>
      <translation>请提供要搜索的内容。</translation>
    </message>
    <message>
      <source>Go</source>
      <translation>前往</translation>
    </message>
    <message>
      <source>Go ahead with this plan?</source>
      <translation>按此计划进行吗？</translation>
    </message>
    <message>
      <source>Go back to an earlier prompt and change it</source>
      <translation>回到之前的提示并修改</translation>
    </message>
    <message>
      <source>Go back to an earlier prompt…</source>
      <translation>回到之前的提示…</translation>
    </message>
    <message>
      <source>Go back to which prompt?</source>
      <translation>回到哪条提示？</translation>
    </message>
    <message>
      <source>Go to the folder above</source>
      <translation>转到上级文件夹</translation>
    </message>
    <message>
      <source>Go to “Always allow” or “Trust”</source>
      <translation>转到“始终允许”或“信任”</translation>
    </message>
    <message>
      <source>Going back…</source>
      <translation>正在切换版本…</translation>
    </message>
    <message>
      <source>Group by</source>
      <translation>分组方式</translation>
    </message>
    <message>
      <source>Hand over</source>
      <translation>移交</translation>
    </message>
    <message>
      <source>Hand over from here…</source>
      <translation>从这里移交…</translation>
    </message>
    <message>
      <source>Hand over to another agent</source>
      <translation>移交给另一个智能体</translation>
    </message>
    <message>
      <source>Hand over to another agent…</source>
      <translation>移交给另一个智能体…</translation>
    </message>
    <message>
      <source>Hand over…</source>
      <translation>移交…</translation>
    </message>
    <message>
      <source>Handed over to {agent}, with a summary of the chat</source>
      <translation>已移交给 {agent}，并附上对话摘要</translation>
    </message>
    <message>
      <source>Has conflicts</source>
      <translation>有冲突</translation>
    </message>
    <message>
      <source>Have the agent resolve it</source>
      <translation>让智能体解决</translation>
    </message>
    <message>
      <source>Headers</source>
      <translation>请求头</translation>
    </message>
    <message>
      <source>Help</source>
      <translation>帮助</translation>
    </message>
    <message>
      <source>Hide output</source>
      <translation>隐藏输出</translation>
    </message>
    <message>
      <source>Hide the terminal</source>
      <translation>隐藏终端</translation>
    </message>
    <message>
      <source>High</source>
      <translation>高</translation>
    </message>
    <message>
      <source>History</source>
      <translation>历史</translation>
    </message>
    <message>
      <source>Hooks for {agent} need Linux, macOS or WSL.</source>
      <translation>{agent} 的钩子需要 Linux、macOS 或 WSL。</translation>
    </message>
    <message>
      <source>Hooks need Git Bash, which comes with Git for Windows.</source>
      <translation>钩子需要 Git Bash，它随 Git for Windows 一同安装。</translation>
    </message>
    <message>
      <source>Host</source>
      <translation>主机</translation>
    </message>
    <message>
      <source>How each agent did when several tried the same prompt.</source>
      <translation>多个智能体尝试同一提示词时各自的表现。</translation>
    </message>
    <message>
      <source>How to reach it</source>
      <translation>连接方式</translation>
    </message>
    <message>
      <source>If it has changed since you last fetched it, nothing is overwritten.</source>
      <translation>如果它在你上次获取之后有变化，则不会覆盖任何内容。</translation>
    </message>
    <message>
      <source>If it was mended since, a later turn broke it again.</source>
      <translation>如果之后曾修好过，那就是更晚的某一轮再次弄坏了它。</translation>
    </message>
    <message>
      <source>If you allow this, the sub-agent may change files without asking.</source>
      <translation>如果允许，子智能体可能不经询问就更改文件。</translation>
    </message>
    <message>
      <source>Ignore white space</source>
      <translation>忽略空白</translation>
    </message>
    <message>
      <source>Ignored by git, and backed up first</source>
      <translation>被 git 忽略，将先备份</translation>
    </message>
    <message>
      <source>Ignored files to copy, separated by commas</source>
      <translation>要复制的已忽略文件，用逗号分隔</translation>
    </message>
    <message>
      <source>Image</source>
      <translation>图片</translation>
    </message>
    <message>
      <source>Images: {names}</source>
      <translation>图片：{names}</translation>
    </message>
    <message>
      <source>Important</source>
      <translation>重要</translation>
    </message>
    <message>
      <source>In a new worktree</source>
      <translation>在新的工作树中</translation>
    </message>
    <message>
      <source>In read-only mode, every change needs your approval.</source>
      <translation>只读模式在每次更改前都会询问。</translation>
    </message>
    <message>
      <source>In the Changes panel</source>
      <translation>在“更改”面板中</translation>
    </message>
    <message>
      <source>In the main checkout</source>
      <translation>已在主检出中</translation>
    </message>
    <message>
      <source>In the terminal, where all other keys go to the shell</source>
      <translation>在终端中（其他按键都会发送给 shell）</translation>
    </message>
    <message>
      <source>In your terminal</source>
      <translation>在你的终端中</translation>
    </message>
    <message>
      <source>In {path}, the value of {keys} cannot be used. The other settings are in use.</source>
      <translation>{path} 中 {keys} 的值无法使用。其余设置仍然有效。</translation>
    </message>
    <message>
      <source>In {path}, {key} holds something that is no server.</source>
      <translation>在 {path} 中，{key} 含有不是服务器的内容。</translation>
    </message>
    <message>
      <source>Include my uncommitted changes</source>
      <translation>包含我未提交的更改</translation>
    </message>
    <message>
      <source>Include thinking</source>
      <translation>包含思考过程</translation>
    </message>
    <message>
      <source>Include tool parameters and output</source>
      <translation>包含工具参数和输出</translation>
    </message>
    <message>
      <source>Included</source>
      <translation>已内置</translation>
    </message>
    <message>
      <source>Indexing</source>
      <translation>正在建立索引</translation>
    </message>
    <message>
      <source>Indexing stopped before it had finished.</source>
      <translation>索引尚未完成就已停止。</translation>
    </message>
    <message>
      <source>Indexing {done} of {total} chats</source>
      <translation>正在为对话建立索引：{done} / {total}</translation>
    </message>
    <message>
      <source>Input</source>
      <translation>输入</translation>
    </message>
    <message>
      <source>Install</source>
      <translation>安装</translation>
    </message>
    <message>
      <source>Install an agent…</source>
      <translation>安装智能体…</translation>
    </message>
    <message>
      <source>Install {agent}?</source>
      <translation>安装 {agent}？</translation>
    </message>
    <message>
      <source>Installed</source>
      <translation>已安装</translation>
    </message>
    <message>
      <source>Installing {agent}</source>
      <translation>正在安装 {agent}</translation>
    </message>
    <message>
      <source>Instructions</source>
      <translation>指令</translation>
    </message>
    <message>
      <source>Interrupted: this call has no result. It may have run in part or not at all, so check first.</source>
      <translation>已中断：此调用没有结果。它可能已部分执行，也可能未执行，请先检查。</translation>
    </message>
    <message>
      <source>Into</source>
      <translation>合入</translation>
    </message>
    <message>
      <source>It also fails at an earlier checkpoint, so this is not its first failure.</source>
      <translation>它在更早的检查点也失败，所以这不是第一次失败。</translation>
    </message>
    <message>
      <source>It broke before {time}, among changes that include a turn without a checkpoint: {files}.</source>
      <translation>问题出现在 {time} 之前的更改中，其中有一轮没有检查点：{files}。</translation>
    </message>
    <message>
      <source>It broke during {row}, but someone else may have made these changes meanwhile: {files}.</source>
      <translation>问题出现在{row}期间，但这些更改可能是其他人同时做的：{files}。</translation>
    </message>
    <message>
      <source>It cannot be played: {reason}.</source>
      <translation>无法播放：{reason}。</translation>
    </message>
    <message>
      <source>It cannot be read: {reason}.</source>
      <translation>无法读取：{reason}。</translation>
    </message>
    <message>
      <source>It could not be fetched: {reason}.</source>
      <translation>无法获取：{reason}。</translation>
    </message>
    <message>
      <source>It did not answer within {seconds} s.</source>
      <translation>它在 {seconds} 秒内没有响应。</translation>
    </message>
    <message>
      <source>It does not answer.</source>
      <translation>它没有响应。</translation>
    </message>
    <message>
      <source>It exited, or closed the connection.</source>
      <translation>它已退出，或关闭了连接。</translation>
    </message>
    <message>
      <source>It gets the first prompt, and starts from the same files as the others did.</source>
      <translation>它会收到第一条提示词，并从与其他尝试相同的文件开始。</translation>
    </message>
    <message>
      <source>It has a line of more than {n} MiB.</source>
      <translation>其中有一行超过 {n} MiB。</translation>
    </message>
    <message>
      <source>It has expired.</source>
      <translation>它已过期。</translation>
    </message>
    <message>
      <source>It has more than {limit} edges.</source>
      <translation>连线超过 {limit} 条。</translation>
    </message>
    <message>
      <source>It has too many pixels: {width} × {height}.</source>
      <translation>像素过多：{width} × {height}。</translation>
    </message>
    <message>
      <source>It holds them only while Loop Desktop runs there. Its administrators could read them.</source>
      <translation>它只在 Loop Desktop 于那里运行期间持有它们。它的管理员可能读到它们。</translation>
    </message>
    <message>
      <source>It is compressed, and expands far more than a transcript does.</source>
      <translation>它是压缩文件，解压后的大小远超正常的对话记录。</translation>
    </message>
    <message>
      <source>It is kept in Loop Desktop’s data folder, and needs no administrator’s rights.</source>
      <translation>它保存在 Loop Desktop 的数据文件夹中，不需要管理员权限。</translation>
    </message>
    <message>
      <source>It is larger than {limit} MiB.</source>
      <translation>大小超过 {limit} MiB。</translation>
    </message>
    <message>
      <source>It is longer than {limit} characters.</source>
      <translation>长度超过 {limit} 个字符。</translation>
    </message>
    <message>
      <source>It is not a PNG, JPEG, GIF or WebP image.</source>
      <translation>不是 PNG、JPEG、GIF 或 WebP 图片。</translation>
    </message>
    <message>
      <source>It is not a regular file.</source>
      <translation>不是普通文件。</translation>
    </message>
    <message>
      <source>It is on a Windows drive, which this computer does not have.</source>
      <translation>它位于 Windows 驱动器上，本机没有该驱动器。</translation>
    </message>
    <message>
      <source>It is on a network share.</source>
      <translation>它位于网络共享上。</translation>
    </message>
    <message>
      <source>It is outside the project and the temporary folder.</source>
      <translation>它不在项目或临时文件夹内。</translation>
    </message>
    <message>
      <source>It is too large to draw.</source>
      <translation>太大，无法绘制。</translation>
    </message>
    <message>
      <source>It is working in a chat. Stop it, or wait for it to finish.</source>
      <translation>它正在某个对话中工作。请先停止，或等它完成。</translation>
    </message>
    <message>
      <source>It lacks the program {program}, which the set-up needs.</source>
      <translation>它缺少设置所需的程序 {program}。</translation>
    </message>
    <message>
      <source>It may read the real folder, which {file} names.</source>
      <translation>它可能会读取真实文件夹，{file} 中写有该路径。</translation>
    </message>
    <message>
      <source>It needs a newer Node.js than this computer has.</source>
      <translation>它需要比这台电脑上更新的 Node.js。</translation>
    </message>
    <message>
      <source>It needs you to sign in.</source>
      <translation>它需要你登录。</translation>
    </message>
    <message>
      <source>It passes at every earlier checkpoint.</source>
      <translation>它在之前的每个检查点都通过。</translation>
    </message>
    <message>
      <source>It printed nothing.</source>
      <translation>没有输出。</translation>
    </message>
    <message>
      <source>It sent something that Loop Desktop does not understand.</source>
      <translation>它发来了 Loop Desktop 无法理解的内容。</translation>
    </message>
    <message>
      <source>It was damaged.</source>
      <translation>它已损坏。</translation>
    </message>
    <message>
      <source>It was fetched, but it does not start.</source>
      <translation>已下载，但无法启动。</translation>
    </message>
    <message>
      <source>It was skipped.</source>
      <translation>它被跳过了。</translation>
    </message>
    <message>
      <source>It wrote a line of more than {n} MiB.</source>
      <translation>它写入了超过 {n} MiB 的一行。</translation>
    </message>
    <message>
      <source>Its changes appear when its turn ends.</source>
      <translation>本轮结束后会显示它的更改。</translation>
    </message>
    <message>
      <source>Its content is not {format}.</source>
      <translation>其内容不是 {format}。</translation>
    </message>
    <message>
      <source>Its content is the same.</source>
      <translation>内容没有变化。</translation>
    </message>
    <message>
      <source>Its disk is too full: {folder} needs {needed} MB, and {free} MB are free.</source>
      <translation>它的磁盘空间不足：{folder} 需要 {needed} MB，但只剩 {free} MB。</translation>
    </message>
    <message>
      <source>Its folder is deleted. The branch {branch} and the chat stay.</source>
      <translation>它的文件夹会被删除。分支 {branch} 和对话会保留。</translation>
    </message>
    <message>
      <source>Its folder is gone</source>
      <translation>文件夹已不存在</translation>
    </message>
    <message>
      <source>Its hooks were changed. Switch them off and on again.</source>
      <translation>其钩子已被改动。请关闭后再开启。</translation>
    </message>
    <message>
      <source>Its name is not a valid path.</source>
      <translation>其名称不是有效路径。</translation>
    </message>
    <message>
      <source>Its own default</source>
      <translation>它自己的默认值</translation>
    </message>
    <message>
      <source>Its program is deleted. Your chats, its settings and your sign-in stay.</source>
      <translation>将删除它的程序。你的对话、它的设置和登录状态都会保留。</translation>
    </message>
    <message>
      <source>Its secrets are removed from the keyring too.</source>
      <translation>它的密钥也会从密钥环中移除。</translation>
    </message>
    <message>
      <source>Its snapshot ran out of time.</source>
      <translation>其快照超时。</translation>
    </message>
    <message>
      <source>Its system is not supported: {system}. Loop Desktop needs Linux or macOS, on x86-64 or arm64.</source>
      <translation>不支持它的系统：{system}。Loop Desktop 需要 x86-64 或 arm64 上的 Linux 或 macOS。</translation>
    </message>
    <message>
      <source>Its usual model</source>
      <translation>它的常用模型</translation>
    </message>
    <message>
      <source>JSON</source>
      <translation>JSON</translation>
    </message>
    <message>
      <source>Join another computer to this one’s background process. It is what ssh starts.</source>
      <translation>把另一台电脑接到本机的后台进程。它由 ssh 启动。</translation>
    </message>
    <message>
      <source>Jump to a file</source>
      <translation>跳转到文件</translation>
    </message>
    <message>
      <source>Jump to a prompt</source>
      <translation>跳转到某条提示</translation>
    </message>
    <message>
      <source>Jump to first</source>
      <translation>跳到开头</translation>
    </message>
    <message>
      <source>Jump to latest</source>
      <translation>跳到最新</translation>
    </message>
    <message>
      <source>Just before {row}</source>
      <translation>{row}之前</translation>
    </message>
    <message>
      <source>Keep a backup</source>
      <translation>保留备份</translation>
    </message>
    <message>
      <source>Keep a backup of every saved chat</source>
      <translation>为每个已保存的对话保留备份</translation>
    </message>
    <message>
      <source>Keep checkpoints for</source>
      <translation>检查点保留时间</translation>
    </message>
    <message>
      <source>Keep on its branch</source>
      <translation>保留在其分支上</translation>
    </message>
    <message>
      <source>Keep passwords and keys readable</source>
      <translation>保留密码和密钥，不遮盖</translation>
    </message>
    <message>
      <source>Keep planning</source>
      <translation>继续规划</translation>
    </message>
    <message>
      <source>Keep the main checkout’s side</source>
      <translation>保留主检出一方</translation>
    </message>
    <message>
      <source>Keep this one</source>
      <translation>保留这个</translation>
    </message>
    <message>
      <source>Keep working</source>
      <translation>继续工作</translation>
    </message>
    <message>
      <source>Kept</source>
      <translation>已保留</translation>
    </message>
    <message>
      <source>Key</source>
      <translation>密钥</translation>
    </message>
    <message>
      <source>Key found in {variable}</source>
      <translation>已在 {variable} 中找到密钥</translation>
    </message>
    <message>
      <source>Keyboard shortcuts</source>
      <translation>键盘快捷键</translation>
    </message>
    <message>
      <source>Keys without Ctrl or Alt work while you read a chat, not while you type.</source>
      <translation>不带 Ctrl 或 Alt 的按键只在阅读对话时有效，输入文字时无效。</translation>
    </message>
    <message>
      <source>Keys, tokens and passwords go to the system’s keyring.</source>
      <translation>密钥、令牌和密码会存入系统密钥环。</translation>
    </message>
    <message>
      <source>Kind</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Known machines</source>
      <translation>已知的机器</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Larger text</source>
      <translation>放大文字</translation>
    </message>
    <message>
      <source>Last fetched: {when}.</source>
      <translation>上次获取：{when}。</translation>
    </message>
    <message>
      <source>Later match</source>
      <translation>更晚的匹配项</translation>
    </message>
    <message>
      <source>Later requests that the agent considers similar</source>
      <translation>智能体认为类似的后续请求</translation>
    </message>
    <message>
      <source>Latest message</source>
      <translation>最新消息</translation>
    </message>
    <message>
      <source>Leave empty if the server needs none</source>
      <translation>服务器不需要密钥时请留空</translation>
    </message>
    <message>
      <source>Leave empty to use {variable}</source>
      <translation>留空则使用 {variable}</translation>
    </message>
    <message>
      <source>Leave the files</source>
      <translation>保留文件</translation>
    </message>
    <message>
      <source>Leave them as they are</source>
      <translation>保持现状</translation>
    </message>
    <message>
      <source>Leave them out</source>
      <translation>不恢复</translation>
    </message>
    <message>
      <source>Leave this file for later</source>
      <translation>稍后再处理此文件</translation>
    </message>
    <message>
      <source>Left and Right step through the bars. Enter lists a bar’s chats.</source>
      <translation>用左右方向键切换柱形，按回车列出对应的对话。</translation>
    </message>
    <message>
      <source>Left out because it has no checkpoint: turn {turns}.</source>
      <translation>因没有检查点而未包含：第 {turns} 轮。</translation>
    </message>
    <message>
      <source>Let a model approve</source>
      <translation>由模型批准</translation>
    </message>
    <message>
      <source>Let agents and git run the hooks, plugins and servers that a folder holds now.</source>
      <translation>允许智能体和 git 运行文件夹中现有的钩子、插件和服务器。</translation>
    </message>
    <message>
      <source>Let agents search and read this project’s earlier chats</source>
      <translation>允许智能体搜索和阅读此项目以前的对话</translation>
    </message>
    <message>
      <source>Let them finish</source>
      <translation>让它们完成</translation>
    </message>
    <message>
      <source>Lets an agent act without asking</source>
      <translation>允许智能体不经询问就操作</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Light theme</source>
      <translation>浅色主题</translation>
    </message>
    <message>
      <source>Line {number}</source>
      <translation>第 {number} 行</translation>
    </message>
    <message>
      <source>Line {n} needs a name and a value, such as {example}.</source>
      <translation>第 {n} 行需要名称和值，例如 {example}。</translation>
    </message>
    <message>
      <source>Lines</source>
      <translation>行数</translation>
    </message>
    <message>
      <source>Lines are matched by their text, so an identical line elsewhere in the file also counts.</source>
      <translation>按文本匹配行，因此文件中其他位置的相同行也会算在内。</translation>
    </message>
    <message>
      <source>Lines of a file</source>
      <translation>文件中的行</translation>
    </message>
    <message>
      <source>Lines {first} to {last}</source>
      <translation>第 {first} 至 {last} 行</translation>
    </message>
    <message>
      <source>List every saved chat, newest first.</source>
      <translation>列出所有已保存的对话，最新的在前。</translation>
    </message>
    <message>
      <source>List every turn and edit in a folder, newest first.</source>
      <translation>列出文件夹中的所有轮次和编辑，最新的在前。</translation>
    </message>
    <message>
      <source>List models</source>
      <translation>列出模型</translation>
    </message>
    <message>
      <source>List the chats whose agents are open now.</source>
      <translation>列出智能体目前处于打开状态的对话。</translation>
    </message>
    <message>
      <source>List the files that a chat changed.</source>
      <translation>列出一个对话改动过的文件。</translation>
    </message>
    <message>
      <source>List the turns that changed a file, or added one of its lines, newest first.</source>
      <translation>列出更改过某个文件或添加过其中某一行的轮次，最新的在前。</translation>
    </message>
    <message>
      <source>Listed</source>
      <translation>仅收录</translation>
    </message>
    <message>
      <source>Lists all chats again.</source>
      <translation>重新列出所有对话。</translation>
    </message>
    <message>
      <source>Lists all its models</source>
      <translation>列出它的全部模型</translation>
    </message>
    <message>
      <source>Live output stops after {n} MiB. The end is shown when the command ends.</source>
      <translation>实时输出在 {n} MiB 后停止。命令结束时会显示末尾部分。</translation>
    </message>
    <message>
      <source>Load from {host}</source>
      <translation>从 {host} 加载</translation>
    </message>
    <message>
      <source>Load image</source>
      <translation>加载图片</translation>
    </message>
    <message>
      <source>Load images from the web without asking</source>
      <translation>不经询问加载网络图片</translation>
    </message>
    <message>
      <source>Load skill {target}</source>
      <translation>加载技能 {target}</translation>
    </message>
    <message>
      <source>Loaded from</source>
      <translation>已加载自</translation>
    </message>
    <message>
      <source>Loaded skill {done}</source>
      <translation>已加载技能 {done}</translation>
    </message>
    <message>
      <source>Loaded skills</source>
      <translation>已加载技能</translation>
    </message>
    <message numerus="yes">
      <source>Loaded {n} skills</source>
      <translation>
        <numerusform>加载了 {n} 个技能</numerusform>
      </translation>
    </message>
    <message>
      <source>Loading earlier messages…</source>
      <translation>正在加载更早的消息…</translation>
    </message>
    <message>
      <source>Loading skill {target}</source>
      <translation>正在加载技能 {target}</translation>
    </message>
    <message>
      <source>Loading {percent}%</source>
      <translation>正在加载 {percent}%</translation>
    </message>
    <message>
      <source>Loading…</source>
      <translation>正在加载…</translation>
    </message>
    <message>
      <source>Looking at the files…</source>
      <translation>正在检查文件…</translation>
    </message>
    <message>
      <source>Loop Desktop adds these hooks, which keep a copy of your files before and after each turn.</source>
      <translation>Loop Desktop 将添加这些钩子，在每轮前后保存一份文件副本。</translation>
    </message>
    <message>
      <source>Loop Desktop finds chats in each agent’s usual folder. If you keep chats elsewhere, add those folders here.</source>
      <translation>Loop Desktop 会在各智能体的常用文件夹中查找对话。如果对话保存在别处，请在此添加这些文件夹。</translation>
    </message>
    <message>
      <source>Loop Desktop is already running, but does not answer.</source>
      <translation>Loop Desktop 已在运行，但没有响应。</translation>
    </message>
    <message>
      <source>Loop Desktop is deleted from {machine}. Your projects, worktrees and the agents’ own chats stay.</source>
      <translation>将从 {machine} 删除 Loop Desktop。你的项目、工作树和智能体自己的聊天会保留。</translation>
    </message>
    <message>
      <source>Loop Desktop is not set up there.</source>
      <translation>那里还没有设置 Loop Desktop。</translation>
    </message>
    <message>
      <source>Loop Desktop was closed before this agent had started.</source>
      <translation>此智能体启动之前 Loop Desktop 已被关闭。</translation>
    </message>
    <message>
      <source>Loop Desktop was closed in the middle of this turn.</source>
      <translation>Loop Desktop 在本轮进行中被关闭。</translation>
    </message>
    <message>
      <source>Loop Desktop was removed from {machine}.</source>
      <translation>已从 {machine} 移除 Loop Desktop。</translation>
    </message>
    <message>
      <source>Loop Desktop will put its background program in {folder} on {machine}, and keep it up to date. That takes about 200 MB. It needs no root and no internet there, and nothing starts at login.</source>
      <translation>Loop Desktop 会把后台程序放到 {machine} 的 {folder}，并保持更新，约占 200 MB。那里不需要 root 权限和互联网，也不会在登录时启动任何程序。</translation>
    </message>
    <message>
      <source>Loop Desktop’s background process could not be started: {reason}</source>
      <translation>无法启动 Loop Desktop 的后台进程：{reason}</translation>
    </message>
    <message>
      <source>Loop Desktop’s background process has ended, and so has this chat’s agent.</source>
      <translation>Loop Desktop 的后台进程已结束，此对话的智能体也随之结束。</translation>
    </message>
    <message>
      <source>Loop Desktop’s background process has ended.</source>
      <translation>Loop Desktop 的后台进程已结束。</translation>
    </message>
    <message>
      <source>Loop Desktop’s background process is not answering.</source>
      <translation>Loop Desktop 的后台进程没有响应。</translation>
    </message>
    <message>
      <source>Loop Desktop’s own server</source>
      <translation>Loop Desktop 自带的服务器</translation>
    </message>
    <message>
      <source>Loop servers</source>
      <translation>Loop 服务器</translation>
    </message>
    <message>
      <source>Loop takes up to 4 PNG, JPEG, GIF or WebP images, of 3 MiB together.</source>
      <translation>Loop 最多接受 4 张 PNG、JPEG、GIF 或 WebP 图片，合计不超过 3 MiB。</translation>
    </message>
    <message>
      <source>Loop takes up to 4 text or source files, without control characters.</source>
      <translation>Loop 最多接受 4 个不含控制字符的文本或源码文件。</translation>
    </message>
    <message>
      <source>Loop takes up to 8 skills with a prompt.</source>
      <translation>Loop 每条提示最多接受 8 个技能。</translation>
    </message>
    <message>
      <source>Low</source>
      <translation>低</translation>
    </message>
    <message>
      <source>MCP servers</source>
      <translation>MCP 服务器</translation>
    </message>
    <message>
      <source>MMM yyyy</source>
      <translation>yyyy年M月</translation>
    </message>
    <message>
      <source>Machine</source>
      <translation>机器</translation>
    </message>
    <message>
      <source>Machines</source>
      <translation>机器</translation>
    </message>
    <message>
      <source>Machines…</source>
      <translation>机器…</translation>
    </message>
    <message>
      <source>Making a copy of the project…</source>
      <translation>正在复制项目…</translation>
    </message>
    <message>
      <source>Making the worktree…</source>
      <translation>正在创建工作树…</translation>
    </message>
    <message>
      <source>Mark as not viewed</source>
      <translation>标为未查看</translation>
    </message>
    <message>
      <source>Mark as viewed</source>
      <translation>标为已查看</translation>
    </message>
    <message>
      <source>Mark or unmark the file as viewed</source>
      <translation>标记或取消标记文件为已查看</translation>
    </message>
    <message>
      <source>Markdown</source>
      <translation>Markdown</translation>
    </message>
    <message>
      <source>Match case</source>
      <translation>区分大小写</translation>
    </message>
    <message>
      <source>Maximum</source>
      <translation>最高</translation>
    </message>
    <message>
      <source>Medium</source>
      <translation>中</translation>
    </message>
    <message>
      <source>Menu</source>
      <translation>菜单</translation>
    </message>
    <message>
      <source>Merge {reference} into this branch, keeping any uncommitted changes. Resolve the conflicts so that both sides’ changes still work. They are in:</source>
      <translation>请将 {reference} 合并到此分支，并保留未提交的修改。解决冲突，使双方的修改都能正常工作。冲突位于：</translation>
    </message>
    <message>
      <source>Merged</source>
      <translation>已合并</translation>
    </message>
    <message>
      <source>Messages</source>
      <translation>消息</translation>
    </message>
    <message>
      <source>Minimal</source>
      <translation>最低</translation>
    </message>
    <message>
      <source>Mode</source>
      <translation>模式</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>More</source>
      <translation>更多</translation>
    </message>
    <message>
      <source>More for these changes</source>
      <translation>这些更改的更多操作</translation>
    </message>
    <message>
      <source>Most disk space to use</source>
      <translation>最多占用的磁盘空间</translation>
    </message>
    <message>
      <source>Moving around</source>
      <translation>浏览与跳转</translation>
    </message>
    <message>
      <source>Mute</source>
      <translation>静音</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Name, set-up command</source>
      <translation>名称、准备命令</translation>
    </message>
    <message>
      <source>Needs a review</source>
      <translation>需要审查</translation>
    </message>
    <message>
      <source>Needs you</source>
      <translation>需要你处理</translation>
    </message>
    <message>
      <source>Never ask</source>
      <translation>从不询问</translation>
    </message>
    <message>
      <source>Never asks</source>
      <translation>从不询问</translation>
    </message>
    <message>
      <source>Never asks first</source>
      <translation>从不事先询问</translation>
    </message>
    <message>
      <source>New branch</source>
      <translation>新建分支</translation>
    </message>
    <message>
      <source>New branch…</source>
      <translation>新建分支…</translation>
    </message>
    <message>
      <source>New chat</source>
      <translation>新对话</translation>
    </message>
    <message>
      <source>New chat in this project</source>
      <translation>在此项目中新建对话</translation>
    </message>
    <message>
      <source>New worktree</source>
      <translation>新工作树</translation>
    </message>
    <message>
      <source>New worktree from a pull request</source>
      <translation>从拉取请求新建工作树</translation>
    </message>
    <message>
      <source>New worktree from a remote branch</source>
      <translation>从远程分支新建工作树</translation>
    </message>
    <message>
      <source>New worktree from another branch</source>
      <translation>从其他分支新建工作树</translation>
    </message>
    <message>
      <source>New worktree, with options</source>
      <translation>新工作树（带选项）</translation>
    </message>
    <message>
      <source>Next</source>
      <translation>下一个</translation>
    </message>
    <message>
      <source>Next chat</source>
      <translation>下一个对话</translation>
    </message>
    <message>
      <source>Next chat that needs you</source>
      <translation>下一个需要你的对话</translation>
    </message>
    <message>
      <source>Next comment or finding</source>
      <translation>下一条评论或发现</translation>
    </message>
    <message>
      <source>Next failure</source>
      <translation>下一处失败</translation>
    </message>
    <message>
      <source>Next image</source>
      <translation>下一张图片</translation>
    </message>
    <message>
      <source>Next link or button</source>
      <translation>下一个链接或按钮</translation>
    </message>
    <message>
      <source>Next match</source>
      <translation>下一个匹配项</translation>
    </message>
    <message>
      <source>Next prompt</source>
      <translation>下一条提示</translation>
    </message>
    <message>
      <source>Next row</source>
      <translation>下一行</translation>
    </message>
    <message>
      <source>Next step: commit, push or pull request</source>
      <translation>下一步：提交、推送或拉取请求</translation>
    </message>
    <message>
      <source>Next try in {n}s</source>
      <translation>{n} 秒后重试</translation>
    </message>
    <message>
      <source>No</source>
      <translation>否</translation>
    </message>
    <message>
      <source>No Loop server answers at {url}. Start one with “loop web”.</source>
      <translation>{url} 上没有 Loop 服务器响应。请用“loop web”启动。</translation>
    </message>
    <message>
      <source>No Test command is saved</source>
      <translation>尚未保存测试命令</translation>
    </message>
    <message>
      <source>No agent has worked in this folder yet.</source>
      <translation>还没有智能体在此文件夹中工作过。</translation>
    </message>
    <message>
      <source>No agent is installed. Set one up in Settings, under Agents.</source>
      <translation>尚未安装智能体。请在“设置”的“智能体”中设置一个。</translation>
    </message>
    <message>
      <source>No agent is installed. Set one up in Settings.</source>
      <translation>尚未安装任何智能体。请在设置中安装。</translation>
    </message>
    <message>
      <source>No agent was found. Name one of these: {agents}.</source>
      <translation>未找到智能体。请指定其中之一：{agents}。</translation>
    </message>
    <message>
      <source>No answer from {machines}.</source>
      <translation>{machines} 没有响应。</translation>
    </message>
    <message>
      <source>No archived chats.</source>
      <translation>没有已归档的对话。</translation>
    </message>
    <message>
      <source>No branch is checked out. Create one first.</source>
      <translation>未检出任何分支。请先创建一个。</translation>
    </message>
    <message>
      <source>No branch is checked out. Create one first?</source>
      <translation>未检出任何分支。要先创建一个吗？</translation>
    </message>
    <message>
      <source>No browser could be started for this link.</source>
      <translation>无法为此链接启动浏览器。</translation>
    </message>
    <message>
      <source>No changes</source>
      <translation>没有修改</translation>
    </message>
    <message>
      <source>No changes.</source>
      <translation>没有改动。</translation>
    </message>
    <message>
      <source>No chat</source>
      <translation>没有对话</translation>
    </message>
    <message>
      <source>No chat has the agent {name}. The agents are: {agents}.</source>
      <translation>没有对话使用智能体 {name}。现有的智能体：{agents}。</translation>
    </message>
    <message>
      <source>No chat is in the project {name}.</source>
      <translation>项目 {name} 中没有对话。</translation>
    </message>
    <message>
      <source>No chat is known to have changed this.</source>
      <translation>没有已知的对话更改过此内容。</translation>
    </message>
    <message>
      <source>No chat matches.</source>
      <translation>没有匹配的对话。</translation>
    </message>
    <message>
      <source>No checkpoint covers these, so they could not be restored: {paths}</source>
      <translation>以下内容没有检查点，因此无法恢复：{paths}</translation>
    </message>
    <message>
      <source>No conflicts</source>
      <translation>无冲突</translation>
    </message>
    <message>
      <source>No earlier failure.</source>
      <translation>之前没有失败。</translation>
    </message>
    <message>
      <source>No editor was found. Name one in the settings.</source>
      <translation>未找到编辑器。请在设置中指定。</translation>
    </message>
    <message>
      <source>No file needs changing.</source>
      <translation>没有需要改动的文件。</translation>
    </message>
    <message>
      <source>No frame of {path} could be saved.</source>
      <translation>无法保存 {path} 的任何一帧。</translation>
    </message>
    <message>
      <source>No later failure.</source>
      <translation>之后没有失败。</translation>
    </message>
    <message>
      <source>No longer a worktree</source>
      <translation>已不是工作树</translation>
    </message>
    <message>
      <source>No longer following</source>
      <translation>已停止跟随</translation>
    </message>
    <message>
      <source>No matches</source>
      <translation>无匹配项</translation>
    </message>
    <message>
      <source>No message was found in this file.</source>
      <translation>此文件中没有找到任何消息。</translation>
    </message>
    <message>
      <source>No other chat needs you.</source>
      <translation>没有其他对话需要你。</translation>
    </message>
    <message>
      <source>No other version of this agent is kept.</source>
      <translation>没有保留此智能体的其他版本。</translation>
    </message>
    <message>
      <source>No output yet</source>
      <translation>暂无输出</translation>
    </message>
    <message>
      <source>No project</source>
      <translation>无项目</translation>
    </message>
    <message>
      <source>No reply in this chat links to it.</source>
      <translation>此对话中没有回复链接到它。</translation>
    </message>
    <message>
      <source>No sandbox works on this computer, so this command would run with all your rights.</source>
      <translation>本机没有可用的沙箱，此命令将以你的全部权限运行。</translation>
    </message>
    <message>
      <source>No setting matches.</source>
      <translation>没有匹配的设置。</translation>
    </message>
    <message>
      <source>No shortcut matches.</source>
      <translation>没有匹配的快捷键。</translation>
    </message>
    <message>
      <source>No side can be taken: {reason}.</source>
      <translation>无法选择任何一方：{reason}。</translation>
    </message>
    <message>
      <source>No terminal was found. Name one in the variable TERMINAL.</source>
      <translation>未找到终端。请在 TERMINAL 变量中指定一个。</translation>
    </message>
    <message>
      <source>No thanks</source>
      <translation>不用了</translation>
    </message>
    <message>
      <source>No tokens were recorded.</source>
      <translation>没有记录任何 token。</translation>
    </message>
    <message>
      <source>No tool call reported a change. There is no checkpoint to show what commands changed.</source>
      <translation>没有工具调用报告改动。由于没有检查点，无法显示命令所做的改动。</translation>
    </message>
    <message>
      <source>No tools</source>
      <translation>没有工具</translation>
    </message>
    <message>
      <source>No turn in this folder has a checkpoint that changed files, so there is none to try.</source>
      <translation>此文件夹中没有带检查点且更改了文件的轮次，因此无可尝试。</translation>
    </message>
    <message>
      <source>No turn matches.</source>
      <translation>没有匹配的轮次。</translation>
    </message>
    <message>
      <source>No turn of this chat has changes left to undo.</source>
      <translation>此对话没有可撤销的改动了。</translation>
    </message>
    <message>
      <source>Node.js is on this computer, but its installer, npm, is not. Install npm, then try again.</source>
      <translation>这台电脑上有 Node.js，但没有它的安装工具 npm。请安装 npm 后重试。</translation>
    </message>
    <message>
      <source>None yet.</source>
      <translation>暂无。</translation>
    </message>
    <message>
      <source>Not committed, and backed up first</source>
      <translation>未提交，将先备份</translation>
    </message>
    <message>
      <source>Not connected</source>
      <translation>未连接</translation>
    </message>
    <message>
      <source>Not connected to {machine}.</source>
      <translation>未连接到 {machine}。</translation>
    </message>
    <message>
      <source>Not covered by checkpoints: {paths}</source>
      <translation>检查点未覆盖：{paths}</translation>
    </message>
    <message>
      <source>Not installed</source>
      <translation>未安装</translation>
    </message>
    <message>
      <source>Not merged</source>
      <translation>未合并</translation>
    </message>
    <message>
      <source>Not recorded</source>
      <translation>未记录</translation>
    </message>
    <message>
      <source>Not staged</source>
      <translation>未暂存</translation>
    </message>
    <message>
      <source>Not staged, because a merge conflict is not resolved: {paths}</source>
      <translation>合并冲突尚未解决，因此未暂存：{paths}</translation>
    </message>
    <message>
      <source>Not trusted</source>
      <translation>未信任</translation>
    </message>
    <message>
      <source>Not yet trusted in Codex</source>
      <translation>尚未在 Codex 中信任</translation>
    </message>
    <message>
      <source>Note</source>
      <translation>注意</translation>
    </message>
    <message>
      <source>Nothing in {path} needs trust.</source>
      <translation>{path} 中没有需要信任的内容。</translation>
    </message>
    <message>
      <source>Nothing is listening on port {port} there.</source>
      <translation>那里的端口 {port} 上没有程序在监听。</translation>
    </message>
    <message>
      <source>Nothing is staged.</source>
      <translation>没有暂存任何内容。</translation>
    </message>
    <message>
      <source>Nothing was changed, because {paths} are in conflict.</source>
      <translation>{paths} 存在冲突，因此未作任何改动。</translation>
    </message>
    <message>
      <source>Nothing was changed.</source>
      <translation>未做任何更改。</translation>
    </message>
    <message>
      <source>Nothing was changed. Both sides changed these files: {paths}</source>
      <translation>未做任何更改。双方都修改了这些文件：{paths}</translation>
    </message>
    <message>
      <source>Notify me when a chat waits or finishes</source>
      <translation>对话等待处理或结束时通知我</translation>
    </message>
    <message>
      <source>Now</source>
      <translation>刚刚</translation>
    </message>
    <message>
      <source>OK</source>
      <translation>确定</translation>
    </message>
    <message>
      <source>Off</source>
      <translation>关</translation>
    </message>
    <message>
      <source>Offline since {time}.</source>
      <translation>自 {time} 起离线。</translation>
    </message>
    <message>
      <source>Older than 30 days</source>
      <translation>30 天以前</translation>
    </message>
    <message>
      <source>Ollama runs {model} with a context of only {n} tokens. Raise it to 64,000 or more in the Ollama app's settings, or start it with OLLAMA_CONTEXT_LENGTH=64000 ollama serve.</source>
      <translation>Ollama 运行 {model} 时的上下文只有 {n} 个 token。请在 Ollama 应用的设置中将其提高到 64,000 或更多，或用 OLLAMA_CONTEXT_LENGTH=64000 ollama serve 启动。</translation>
    </message>
    <message>
      <source>On</source>
      <translation>开</translation>
    </message>
    <message>
      <source>On {machine}</source>
      <translation>在 {machine} 上</translation>
    </message>
    <message>
      <source>One on each line, such as {example}</source>
      <translation>每行一个，例如 {example}</translation>
    </message>
    <message>
      <source>One window for your coding agents. It is independent, and does not come from the makers of Loop.</source>
      <translation>在一个窗口中使用你的编程智能体。本应用是独立项目，并非由 Loop 的开发者出品。</translation>
    </message>
    <message>
      <source>Only Loop Desktop’s own hooks are removed. The checkpoints that they took stay.</source>
      <translation>只会移除 Loop Desktop 自己的钩子。已保存的检查点会保留。</translation>
    </message>
    <message>
      <source>Only forget it here</source>
      <translation>仅在本机移除</translation>
    </message>
    <message>
      <source>Only http and https links can be opened.</source>
      <translation>只能打开 http 和 https 链接。</translation>
    </message>
    <message>
      <source>Only line endings or the encoding changed.</source>
      <translation>只有换行符或编码发生了变化。</translation>
    </message>
    <message>
      <source>Only part of the line was recorded for these turns.</source>
      <translation>这些轮次只记录了该行的一部分。</translation>
    </message>
    <message>
      <source>Only the backup of “{title}” is left. It will be deleted permanently.</source>
      <translation>“{title}”只剩下备份。它将被永久删除。</translation>
    </message>
    <message>
      <source>Only the first lines are shown.</source>
      <translation>仅显示开头的若干行。</translation>
    </message>
    <message>
      <source>Only white space changed.</source>
      <translation>只有空白发生了变化。</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open Loop Desktop</source>
      <translation>打开 Loop Desktop</translation>
    </message>
    <message>
      <source>Open a chat or choose a project first.</source>
      <translation>请先打开对话或选择项目。</translation>
    </message>
    <message>
      <source>Open a folder…</source>
      <translation>打开文件夹…</translation>
    </message>
    <message>
      <source>Open a link</source>
      <translation>打开链接</translation>
    </message>
    <message>
      <source>Open a pull request for {branch}</source>
      <translation>为 {branch} 创建拉取请求</translation>
    </message>
    <message>
      <source>Open a recent chat</source>
      <translation>打开最近的对话</translation>
    </message>
    <message>
      <source>Open a saved session…</source>
      <translation>打开已保存的会话…</translation>
    </message>
    <message>
      <source>Open a session or a Markdown file</source>
      <translation>打开会话或 Markdown 文件</translation>
    </message>
    <message>
      <source>Open at full size</source>
      <translation>以完整大小打开</translation>
    </message>
    <message>
      <source>Open chat</source>
      <translation>打开对话</translation>
    </message>
    <message>
      <source>Open conversation</source>
      <translation>打开对话</translation>
    </message>
    <message>
      <source>Open file…</source>
      <translation>打开文件…</translation>
    </message>
    <message>
      <source>Open for review</source>
      <translation>待审查</translation>
    </message>
    <message>
      <source>Open in editor</source>
      <translation>在编辑器中打开</translation>
    </message>
    <message>
      <source>Open in terminal</source>
      <translation>在终端中打开</translation>
    </message>
    <message>
      <source>Open in the browser</source>
      <translation>在浏览器中打开</translation>
    </message>
    <message>
      <source>Open in the system’s terminal</source>
      <translation>在系统终端中打开</translation>
    </message>
    <message>
      <source>Open it as a draft</source>
      <translation>创建为草稿</translation>
    </message>
    <message>
      <source>Open link</source>
      <translation>打开链接</translation>
    </message>
    <message>
      <source>Open pull request</source>
      <translation>创建拉取请求</translation>
    </message>
    <message>
      <source>Open pull request…</source>
      <translation>创建拉取请求…</translation>
    </message>
    <message>
      <source>Open the branch</source>
      <translation>打开分支</translation>
    </message>
    <message>
      <source>Open the chat</source>
      <translation>打开对话</translation>
    </message>
    <message>
      <source>Open the chat without sending</source>
      <translation>打开对话但不发送</translation>
    </message>
    <message>
      <source>Open the host’s page</source>
      <translation>打开托管平台的页面</translation>
    </message>
    <message>
      <source>Open the original</source>
      <translation>打开原对话</translation>
    </message>
    <message>
      <source>Open {path}</source>
      <translation>打开 {path}</translation>
    </message>
    <message>
      <source>Opened</source>
      <translation>已打开</translation>
    </message>
    <message>
      <source>Opening {name}</source>
      <translation>正在打开 {name}</translation>
    </message>
    <message>
      <source>Opens a terminal</source>
      <translation>将打开终端</translation>
    </message>
    <message>
      <source>Opens files in your editor. For example: {example}</source>
      <translation>用于在你的编辑器中打开文件。例如：{example}</translation>
    </message>
    <message>
      <source>Optional, such as npm install</source>
      <translation>可选，例如 npm install</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Other changes</source>
      <translation>其他更改</translation>
    </message>
    <message>
      <source>Other files have been staged since this list was made. Cancel, and commit again.</source>
      <translation>生成此列表后，暂存的文件有了变化。请取消后重新提交。</translation>
    </message>
    <message>
      <source>Other steps</source>
      <translation>其他步骤</translation>
    </message>
    <message>
      <source>Others</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Outline</source>
      <translation>大纲</translation>
    </message>
    <message>
      <source>Output</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Output after the first {n} MiB is not kept.</source>
      <translation>前 {n} MiB 之后的输出不会保留。</translation>
    </message>
    <message>
      <source>Output of the check</source>
      <translation>检查的输出</translation>
    </message>
    <message>
      <source>Over SSH</source>
      <translation>通过 SSH</translation>
    </message>
    <message>
      <source>Overwrite {destination}?</source>
      <translation>要覆盖 {destination} 吗？</translation>
    </message>
    <message>
      <source>PDF</source>
      <translation>PDF</translation>
    </message>
    <message>
      <source>Page down</source>
      <translation>向下翻页</translation>
    </message>
    <message>
      <source>Page up</source>
      <translation>向上翻页</translation>
    </message>
    <message>
      <source>Parameters</source>
      <translation>参数</translation>
    </message>
    <message>
      <source>Parameters and result</source>
      <translation>参数和结果</translation>
    </message>
    <message>
      <source>Part of a turn was rewound here</source>
      <translation>此处回退了一轮中的部分内容</translation>
    </message>
    <message>
      <source>Passed</source>
      <translation>通过</translation>
    </message>
    <message>
      <source>Paste</source>
      <translation>粘贴</translation>
    </message>
    <message>
      <source>Paste JSON…</source>
      <translation>粘贴 JSON…</translation>
    </message>
    <message>
      <source>Paste MCP servers</source>
      <translation>粘贴 MCP 服务器</translation>
    </message>
    <message>
      <source>Paste the key and press Enter</source>
      <translation>粘贴密钥并按 Enter</translation>
    </message>
    <message numerus="yes">
      <source>Paste {n} lines?</source>
      <translation>
        <numerusform>粘贴 {n} 行？</numerusform>
      </translation>
    </message>
    <message>
      <source>Pasted image</source>
      <translation>粘贴的图片</translation>
    </message>
    <message>
      <source>Pasted text {n}</source>
      <translation>粘贴的文本 {n}</translation>
    </message>
    <message>
      <source>Pause</source>
      <translation>暂停</translation>
    </message>
    <message>
      <source>Paused</source>
      <translation>已暂停</translation>
    </message>
    <message>
      <source>Period</source>
      <translation>时间范围</translation>
    </message>
    <message>
      <source>Permission</source>
      <translation>权限</translation>
    </message>
    <message>
      <source>Permissions</source>
      <translation>权限</translation>
    </message>
    <message>
      <source>Pick answer 1</source>
      <translation>选择答案 1</translation>
    </message>
    <message>
      <source>Pick answer 2</source>
      <translation>选择答案 2</translation>
    </message>
    <message>
      <source>Pick answer 3</source>
      <translation>选择答案 3</translation>
    </message>
    <message>
      <source>Pick answer 4</source>
      <translation>选择答案 4</translation>
    </message>
    <message>
      <source>Pick answer 5</source>
      <translation>选择答案 5</translation>
    </message>
    <message>
      <source>Pick answer 6</source>
      <translation>选择答案 6</translation>
    </message>
    <message>
      <source>Pick answer 7</source>
      <translation>选择答案 7</translation>
    </message>
    <message>
      <source>Pick answer 8</source>
      <translation>选择答案 8</translation>
    </message>
    <message>
      <source>Pick answer 9</source>
      <translation>选择答案 9</translation>
    </message>
    <message>
      <source>Picture</source>
      <translation>图片</translation>
    </message>
    <message>
      <source>Pin</source>
      <translation>置顶</translation>
    </message>
    <message>
      <source>Pin or unpin chat</source>
      <translation>置顶或取消置顶对话</translation>
    </message>
    <message>
      <source>Pinned</source>
      <translation>已置顶</translation>
    </message>
    <message>
      <source>Plain text</source>
      <translation>纯文本</translation>
    </message>
    <message>
      <source>Plan</source>
      <translation>计划</translation>
    </message>
    <message>
      <source>Plan first</source>
      <translation>先做计划</translation>
    </message>
    <message>
      <source>Plan mode</source>
      <translation>计划模式</translation>
    </message>
    <message>
      <source>Plan mode changes nothing, and this call could. Propose a plan first.</source>
      <translation>计划模式不做任何更改，而此调用可能会更改。请先提出计划。</translation>
    </message>
    <message>
      <source>Plan mode is off, so no plan needs approval.</source>
      <translation>计划模式已关闭，无需批准计划。</translation>
    </message>
    <message>
      <source>Plan · you approved it</source>
      <translation>计划 · 你已批准</translation>
    </message>
    <message>
      <source>Plan · you asked for changes</source>
      <translation>计划 · 你要求修改</translation>
    </message>
    <message>
      <source>Plan · you skipped it</source>
      <translation>计划 · 你已跳过</translation>
    </message>
    <message>
      <source>Play</source>
      <translation>播放</translation>
    </message>
    <message>
      <source>Position</source>
      <translation>进度</translation>
    </message>
    <message>
      <source>Press Esc again to stop</source>
      <translation>再按一次 Esc 即可停止</translation>
    </message>
    <message>
      <source>Press the new shortcut for “{command}”, or Esc to cancel.</source>
      <translation>请按下“{command}”的新快捷键，或按 Esc 取消。</translation>
    </message>
    <message>
      <source>Preview PDF</source>
      <translation>预览 PDF</translation>
    </message>
    <message>
      <source>Previous chat</source>
      <translation>上一个对话</translation>
    </message>
    <message>
      <source>Previous failure</source>
      <translation>上一处失败</translation>
    </message>
    <message>
      <source>Previous image</source>
      <translation>上一张图片</translation>
    </message>
    <message>
      <source>Previous link or button</source>
      <translation>上一个链接或按钮</translation>
    </message>
    <message>
      <source>Previous match</source>
      <translation>上一个匹配项</translation>
    </message>
    <message>
      <source>Previous prompt</source>
      <translation>上一条提示</translation>
    </message>
    <message>
      <source>Previous row</source>
      <translation>上一行</translation>
    </message>
    <message>
      <source>Progress</source>
      <translation>进度</translation>
    </message>
    <message>
      <source>Project</source>
      <translation>项目</translation>
    </message>
    <message>
      <source>Project folder</source>
      <translation>项目文件夹</translation>
    </message>
    <message>
      <source>Project folder on {machine}</source>
      <translation>{machine} 上的项目文件夹</translation>
    </message>
    <message>
      <source>Prompt</source>
      <translation>提示</translation>
    </message>
    <message>
      <source>Proposes a plan before it acts</source>
      <translation>先提出计划再行动</translation>
    </message>
    <message>
      <source>Provider</source>
      <translation>提供商</translation>
    </message>
    <message>
      <source>Pull request #{number}</source>
      <translation>拉取请求 #{number}</translation>
    </message>
    <message>
      <source>Pull request #{number} is open.</source>
      <translation>拉取请求 #{number} 已创建。</translation>
    </message>
    <message>
      <source>Push</source>
      <translation>推送</translation>
    </message>
    <message>
      <source>Push and open pull request</source>
      <translation>推送并创建拉取请求</translation>
    </message>
    <message>
      <source>Push and open the host’s page</source>
      <translation>推送并打开托管平台的页面</translation>
    </message>
    <message>
      <source>Push to {remote}</source>
      <translation>推送到 {remote}</translation>
    </message>
    <message>
      <source>Push {branch} to {destination}</source>
      <translation>将 {branch} 推送到 {destination}</translation>
    </message>
    <message numerus="yes">
      <source>Push {n} commits</source>
      <translation>
        <numerusform>推送 {n} 个提交</numerusform>
      </translation>
    </message>
    <message>
      <source>Pushed to {destination}</source>
      <translation>已推送到 {destination}</translation>
    </message>
    <message>
      <source>Put in the terminal</source>
      <translation>放入终端</translation>
    </message>
    <message>
      <source>Put the main checkout’s files back as they were?</source>
      <translation>将主工作区的文件恢复原样？</translation>
    </message>
    <message>
      <source>Queue a follow-up</source>
      <translation>将后续提示加入队列</translation>
    </message>
    <message>
      <source>Queue a follow-up, or send it now with {key}</source>
      <translation>将后续提示加入队列，或按 {key} 立即发送</translation>
    </message>
    <message>
      <source>Queue a follow-up. It will be sent when {machine} is back.</source>
      <translation>将后续提示加入队列。{machine} 恢复连接后会发送。</translation>
    </message>
    <message>
      <source>Queued</source>
      <translation>排队中</translation>
    </message>
    <message>
      <source>Queued prompts</source>
      <translation>排队中的提示</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Quit Loop Desktop?</source>
      <translation>退出 Loop Desktop 吗？</translation>
    </message>
    <message>
      <source>Ran commands</source>
      <translation>已执行命令</translation>
    </message>
    <message>
      <source>Ran searches</source>
      <translation>已搜索</translation>
    </message>
    <message>
      <source>Ran sub-agents</source>
      <translation>已运行子智能体</translation>
    </message>
    <message>
      <source>Ran {done}</source>
      <translation>已执行 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Ran {n} commands</source>
      <translation>
        <numerusform>已执行 {n} 条命令</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Ran {n} searches</source>
      <translation>
        <numerusform>进行了 {n} 次搜索</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Ran {n} sub-agents</source>
      <translation>
        <numerusform>运行了 {n} 个子智能体</numerusform>
      </translation>
    </message>
    <message>
      <source>Rate limit</source>
      <translation>速率限额</translation>
    </message>
    <message>
      <source>Raw</source>
      <translation>原始</translation>
    </message>
    <message>
      <source>Read files</source>
      <translation>已读取文件</translation>
    </message>
    <message>
      <source>Read from the cache</source>
      <translation>缓存读取</translation>
    </message>
    <message>
      <source>Read only</source>
      <translation>只读</translation>
    </message>
    <message>
      <source>Read the summary</source>
      <translation>阅读摘要</translation>
    </message>
    <message>
      <source>Read {done}</source>
      <translation>已读取 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Read {n} files</source>
      <translation>
        <numerusform>已读取 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Read {target}</source>
      <translation>读取 {target}</translation>
    </message>
    <message>
      <source>Read, watch and run your coding agents.</source>
      <translation>阅读、查看并运行你的编程智能体。</translation>
    </message>
    <message>
      <source>Reading {target}</source>
      <translation>正在读取 {target}</translation>
    </message>
    <message>
      <source>Recent chats. Type to search them all.</source>
      <translation>最近的对话。输入文字可搜索全部对话。</translation>
    </message>
    <message>
      <source>Reconnecting</source>
      <translation>正在重新连接</translation>
    </message>
    <message>
      <source>Reconnecting to the Loop server…</source>
      <translation>正在重新连接 Loop 服务器…</translation>
    </message>
    <message>
      <source>Reconnecting to {machine}.</source>
      <translation>正在重新连接 {machine}。</translation>
    </message>
    <message>
      <source>Redo</source>
      <translation>重做</translation>
    </message>
    <message>
      <source>Redo the changes that a chat's latest undo removed.</source>
      <translation>重做对话最近一次撤销所移除的更改。</translation>
    </message>
    <message>
      <source>Redo these changes?</source>
      <translation>重做这些更改？</translation>
    </message>
    <message>
      <source>Redo undone changes…</source>
      <translation>重做已撤销的更改…</translation>
    </message>
    <message numerus="yes">
      <source>Redo {n} files</source>
      <translation>
        <numerusform>重做 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Refresh the list</source>
      <translation>刷新列表</translation>
    </message>
    <message>
      <source>Refresh the pull request</source>
      <translation>刷新拉取请求</translation>
    </message>
    <message>
      <source>Reject</source>
      <translation>拒绝</translation>
    </message>
    <message>
      <source>Reject with your message</source>
      <translation>拒绝并附上你的消息</translation>
    </message>
    <message>
      <source>Remember my choice</source>
      <translation>记住我的选择</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove queued prompt</source>
      <translation>移除排队中的提示</translation>
    </message>
    <message>
      <source>Remove this agent</source>
      <translation>移除此智能体</translation>
    </message>
    <message>
      <source>Remove this worktree?</source>
      <translation>要移除此工作树吗？</translation>
    </message>
    <message>
      <source>Remove worktree…</source>
      <translation>移除工作树…</translation>
    </message>
    <message>
      <source>Remove {agent}?</source>
      <translation>移除 {agent}？</translation>
    </message>
    <message>
      <source>Remove {name}</source>
      <translation>移除 {name}</translation>
    </message>
    <message>
      <source>Remove {name}?</source>
      <translation>移除 {name}？</translation>
    </message>
    <message>
      <source>Removed</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Remove…</source>
      <translation>移除…</translation>
    </message>
    <message>
      <source>Removing…</source>
      <translation>正在移除…</translation>
    </message>
    <message>
      <source>Rename chat</source>
      <translation>重命名对话</translation>
    </message>
    <message>
      <source>Rename chat…</source>
      <translation>重命名对话…</translation>
    </message>
    <message>
      <source>Rename…</source>
      <translation>重命名…</translation>
    </message>
    <message>
      <source>Reply finished. {text}</source>
      <translation>回复已完成。{text}</translation>
    </message>
    <message>
      <source>Repository</source>
      <translation>仓库</translation>
    </message>
    <message>
      <source>Request</source>
      <translation>请求</translation>
    </message>
    <message>
      <source>Reset</source>
      <translation>重置</translation>
    </message>
    <message>
      <source>Reset all shortcuts?</source>
      <translation>重置所有快捷键？</translation>
    </message>
    <message>
      <source>Reset all…</source>
      <translation>全部重置…</translation>
    </message>
    <message>
      <source>Reset text size</source>
      <translation>重置文字大小</translation>
    </message>
    <message>
      <source>Restore the files that the command created</source>
      <translation>恢复该命令创建的文件</translation>
    </message>
    <message>
      <source>Restore them</source>
      <translation>恢复它们</translation>
    </message>
    <message>
      <source>Restoring {done} of {count} files…</source>
      <translation>正在恢复文件：{done} / {count}…</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Results</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Resume in a terminal</source>
      <translation>在终端中继续</translation>
    </message>
    <message>
      <source>Resume the queue</source>
      <translation>继续队列</translation>
    </message>
    <message>
      <source>Retry</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Returned from another branch</source>
      <translation>已从另一分支返回</translation>
    </message>
    <message>
      <source>Revert this change</source>
      <translation>还原此更改</translation>
    </message>
    <message>
      <source>Review</source>
      <translation>审阅</translation>
    </message>
    <message>
      <source>Rewound turns</source>
      <translation>被回退的轮次</translation>
    </message>
    <message>
      <source>Run a saved command</source>
      <translation>运行已保存的命令</translation>
    </message>
    <message>
      <source>Run a saved command…</source>
      <translation>运行已保存的命令…</translation>
    </message>
    <message>
      <source>Run the built-in agent, speaking ACP on stdio.</source>
      <translation>运行内置智能体，通过标准输入输出使用 ACP。</translation>
    </message>
    <message>
      <source>Run the chats in the background. It is started when needed, and exits when idle.</source>
      <translation>在后台运行对话。它会在需要时启动，空闲时退出。</translation>
    </message>
    <message>
      <source>Run the project’s Test command</source>
      <translation>运行项目的“测试”命令</translation>
    </message>
    <message>
      <source>Run this command in the project</source>
      <translation>在项目中运行此命令</translation>
    </message>
    <message>
      <source>Run {run} of at most {most}, on a copy of the project.</source>
      <translation>第 {run} 次运行（最多 {most} 次），在项目副本上进行。</translation>
    </message>
    <message>
      <source>Run {target}</source>
      <translation>执行 {target}</translation>
    </message>
    <message>
      <source>Running</source>
      <translation>运行中</translation>
    </message>
    <message>
      <source>Running the check…</source>
      <translation>正在运行检查…</translation>
    </message>
    <message>
      <source>Running {target}</source>
      <translation>正在执行 {target}</translation>
    </message>
    <message>
      <source>Runs a program</source>
      <translation>运行程序</translation>
    </message>
    <message>
      <source>Runs of the check</source>
      <translation>检查的各次运行</translation>
    </message>
    <message>
      <source>Runs only in Loop Desktop</source>
      <translation>仅在 Loop Desktop 中运行</translation>
    </message>
    <message>
      <source>Sample</source>
      <translation>示例</translation>
    </message>
    <message>
      <source>Sample conversation</source>
      <translation>示例对话</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save As</source>
      <translation>另存为</translation>
    </message>
    <message>
      <source>Save a copy…</source>
      <translation>另存一份…</translation>
    </message>
    <message>
      <source>Save a video’s first frame for the window.</source>
      <translation>为窗口保存视频的第一帧。</translation>
    </message>
    <message>
      <source>Save and run: {name}</source>
      <translation>保存并运行：{name}</translation>
    </message>
    <message>
      <source>Save as…</source>
      <translation>另存为…</translation>
    </message>
    <message>
      <source>Saved commands</source>
      <translation>已保存的命令</translation>
    </message>
    <message>
      <source>Saved in {path}</source>
      <translation>已保存到 {path}</translation>
    </message>
    <message>
      <source>Saved {name}</source>
      <translation>已保存 {name}</translation>
    </message>
    <message>
      <source>Saving {name}…</source>
      <translation>正在保存 {name}…</translation>
    </message>
    <message>
      <source>Say what should change</source>
      <translation>说明应当怎样修改</translation>
    </message>
    <message>
      <source>Say what to do instead, and reject with {key}</source>
      <translation>说明该怎么做，再按 {key} 拒绝</translation>
    </message>
    <message>
      <source>Scheduled prompt: {when}</source>
      <translation>定时提示：{when}</translation>
    </message>
    <message>
      <source>Search all chats</source>
      <translation>搜索所有对话</translation>
    </message>
    <message>
      <source>Search for {target}</source>
      <translation>搜索 {target}</translation>
    </message>
    <message>
      <source>Search prompts, replies, thinking and tools</source>
      <translation>搜索提示、回复、思考和工具</translation>
    </message>
    <message>
      <source>Search prompts, replies, thinking, tool calls and their output in all chats.</source>
      <translation>在所有对话中搜索提示、回复、思考、工具调用及其输出。</translation>
    </message>
    <message>
      <source>Search settings</source>
      <translation>搜索设置</translation>
    </message>
    <message>
      <source>Searched for {done}</source>
      <translation>已搜索 {done}</translation>
    </message>
    <message>
      <source>Searching for {target}</source>
      <translation>正在搜索 {target}</translation>
    </message>
    <message>
      <source>Searching…</source>
      <translation>正在搜索…</translation>
    </message>
    <message>
      <source>Sections of the settings</source>
      <translation>设置分类</translation>
    </message>
    <message>
      <source>Select all</source>
      <translation>全选</translation>
    </message>
    <message>
      <source>Send</source>
      <translation>发送</translation>
    </message>
    <message>
      <source>Send a follow-up</source>
      <translation>发送后续提示词</translation>
    </message>
    <message>
      <source>Send a prompt to a chat, or queue it if a turn is running.</source>
      <translation>向对话发送提示；如果有一轮正在进行，则加入队列。</translation>
    </message>
    <message>
      <source>Send failed checks and comments</source>
      <translation>发送失败的检查和评论</translation>
    </message>
    <message>
      <source>Send here</source>
      <translation>在这里发送</translation>
    </message>
    <message>
      <source>Send it this computer’s API keys and MCP servers</source>
      <translation>把这台电脑的 API 密钥和 MCP 服务器发送给它</translation>
    </message>
    <message>
      <source>Send now, while the agent works</source>
      <translation>立即发送（智能体工作时）</translation>
    </message>
    <message>
      <source>Send or remove the queued prompts before you answer the plan.</source>
      <translation>答复计划前，请先发送或移除队列中的提示。</translation>
    </message>
    <message>
      <source>Send this prompt now, while the agent works</source>
      <translation>立即发送此提示（智能体工作时）</translation>
    </message>
    <message>
      <source>Send to</source>
      <translation>发送给</translation>
    </message>
    <message>
      <source>Send to the agent</source>
      <translation>发送给智能体</translation>
    </message>
    <message>
      <source>Send with my next prompt</source>
      <translation>随下一条提示发送</translation>
    </message>
    <message>
      <source>Send without a checkpoint?</source>
      <translation>在没有检查点的情况下发送？</translation>
    </message>
    <message>
      <source>Send {target}</source>
      <translation>发送 {target}</translation>
    </message>
    <message>
      <source>Send {variable} to this server</source>
      <translation>将 {variable} 发送到此服务器</translation>
    </message>
    <message>
      <source>Sending {target}</source>
      <translation>正在发送 {target}</translation>
    </message>
    <message>
      <source>Sent messages</source>
      <translation>已发送消息</translation>
    </message>
    <message>
      <source>Sent {done}</source>
      <translation>已发送 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Sent {n} messages to agents</source>
      <translation>
        <numerusform>向智能体发送了 {n} 条消息</numerusform>
      </translation>
    </message>
    <message>
      <source>Separator</source>
      <translation>分隔线</translation>
    </message>
    <message>
      <source>Serve search, trace, history and chats to an agent, as an MCP server.</source>
      <translation>以 MCP 服务器的形式向智能体提供搜索、追溯、历史和对话。</translation>
    </message>
    <message>
      <source>Servers of projects</source>
      <translation>项目自带的服务器</translation>
    </message>
    <message>
      <source>Set up</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Set up agents</source>
      <translation>设置智能体</translation>
    </message>
    <message>
      <source>Set-up command, which runs there before the first prompt</source>
      <translation>准备命令，会在第一条提示之前于其中运行</translation>
    </message>
    <message>
      <source>Sets variables, which can run programs or send your keys elsewhere</source>
      <translation>设置环境变量，可能运行程序或把你的密钥发往别处</translation>
    </message>
    <message>
      <source>Setting up the copy</source>
      <translation>准备副本</translation>
    </message>
    <message>
      <source>Setting up the worktree…</source>
      <translation>正在准备工作树…</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Show a sample</source>
      <translation>查看示例</translation>
    </message>
    <message>
      <source>Show a sample conversation</source>
      <translation>查看示例对话</translation>
    </message>
    <message>
      <source>Show archived chats</source>
      <translation>显示已归档的对话</translation>
    </message>
    <message>
      <source>Show changes</source>
      <translation>显示更改</translation>
    </message>
    <message>
      <source>Show earlier turns</source>
      <translation>显示更早的轮次</translation>
    </message>
    <message>
      <source>Show less</source>
      <translation>收起</translation>
    </message>
    <message>
      <source>Show more</source>
      <translation>显示更多</translation>
    </message>
    <message>
      <source>Show more agents</source>
      <translation>显示更多智能体</translation>
    </message>
    <message>
      <source>Show one of ssh’s questions in the window.</source>
      <translation>在窗口中显示 ssh 的提问。</translation>
    </message>
    <message>
      <source>Show output</source>
      <translation>显示输出</translation>
    </message>
    <message>
      <source>Show thinking</source>
      <translation>显示思考过程</translation>
    </message>
    <message>
      <source>Show what was rewound</source>
      <translation>查看被回退的内容</translation>
    </message>
    <message>
      <source>Show white space to stage a hunk, or stage the file from its heading.</source>
      <translation>请显示空白后再暂存区块，或在文件标题处暂存整个文件。</translation>
    </message>
    <message>
      <source>Show {n} more</source>
      <translation>再显示 {n} 个</translation>
    </message>
    <message>
      <source>Side by side</source>
      <translation>并排显示</translation>
    </message>
    <message>
      <source>Sidebar</source>
      <translation>侧边栏</translation>
    </message>
    <message>
      <source>Sign in</source>
      <translation>登录</translation>
    </message>
    <message>
      <source>Sign in in the terminal, then retry.</source>
      <translation>请在终端中登录，然后重试。</translation>
    </message>
    <message>
      <source>Signing in did not succeed.</source>
      <translation>登录未成功。</translation>
    </message>
    <message>
      <source>Signing in…</source>
      <translation>正在登录…</translation>
    </message>
    <message>
      <source>Skip</source>
      <translation>跳过</translation>
    </message>
    <message>
      <source>Skip it</source>
      <translation>跳过</translation>
    </message>
    <message>
      <source>Skipped, because the user stopped the run.</source>
      <translation>已跳过，因为用户停止了运行。</translation>
    </message>
    <message>
      <source>Smaller text</source>
      <translation>缩小文字</translation>
    </message>
    <message>
      <source>Some chats are still being indexed.</source>
      <translation>部分对话仍在建立索引。</translation>
    </message>
    <message>
      <source>Some checkpoints have expired, so their changes are left out.</source>
      <translation>部分检查点已过期，因此不包含其中的更改。</translation>
    </message>
    <message>
      <source>Some files in {path} could not be deleted.</source>
      <translation>{path} 中的部分文件无法删除。</translation>
    </message>
    <message>
      <source>Something else…</source>
      <translation>其他…</translation>
    </message>
    <message>
      <source>Something went wrong ({kind}), and could not be logged: {reason}.</source>
      <translation>出现了错误（{kind}），且无法写入日志：{reason}。</translation>
    </message>
    <message>
      <source>Something went wrong ({kind}). The details are in {path}.</source>
      <translation>出现了错误（{kind}）。详情见 {path}。</translation>
    </message>
    <message>
      <source>Stage all</source>
      <translation>全部暂存</translation>
    </message>
    <message numerus="yes">
      <source>Stage all {n} changed files</source>
      <translation>
        <numerusform>暂存全部 {n} 个改动的文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Stage or unstage</source>
      <translation>暂存或取消暂存</translation>
    </message>
    <message numerus="yes">
      <source>Stage the {n} other files too</source>
      <translation>
        <numerusform>同时暂存另外 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Stage this file</source>
      <translation>暂存此文件</translation>
    </message>
    <message>
      <source>Stage this hunk</source>
      <translation>暂存此片段</translation>
    </message>
    <message>
      <source>Staged</source>
      <translation>已暂存</translation>
    </message>
    <message>
      <source>Standard output</source>
      <translation>标准输出</translation>
    </message>
    <message>
      <source>Start</source>
      <translation>开始</translation>
    </message>
    <message>
      <source>Start a chat in the background, and print its id.</source>
      <translation>在后台开始一个对话，并输出它的 id。</translation>
    </message>
    <message>
      <source>Start in</source>
      <translation>启动文件夹</translation>
    </message>
    <message>
      <source>Start of a change</source>
      <translation>一处更改的开头</translation>
    </message>
    <message>
      <source>Start the branch</source>
      <translation>开始分支</translation>
    </message>
    <message>
      <source>Started</source>
      <translation>开始于</translation>
    </message>
    <message>
      <source>Starting</source>
      <translation>正在启动</translation>
    </message>
    <message>
      <source>Starts an MCP server</source>
      <translation>启动 MCP 服务器</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Stay on {branch}</source>
      <translation>留在 {branch}</translation>
    </message>
    <message>
      <source>Step {number} of {total}: {step}</source>
      <translation>第 {number} 步，共 {total} 步：{step}</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop a chat’s turn and its background jobs.</source>
      <translation>停止对话的本轮及其后台任务。</translation>
    </message>
    <message>
      <source>Stop all</source>
      <translation>全部停止</translation>
    </message>
    <message>
      <source>Stop and close</source>
      <translation>停止并关闭</translation>
    </message>
    <message>
      <source>Stop and quit</source>
      <translation>停止并退出</translation>
    </message>
    <message>
      <source>Stop and send</source>
      <translation>停止并发送</translation>
    </message>
    <message>
      <source>Stop and send this prompt</source>
      <translation>停止并发送此提示</translation>
    </message>
    <message>
      <source>Stop forwarding {ports}</source>
      <translation>停止转发{ports}</translation>
    </message>
    <message>
      <source>Stop the other version’s turns?</source>
      <translation>停止另一个版本正在进行的轮次？</translation>
    </message>
    <message>
      <source>Stop the review</source>
      <translation>停止审查</translation>
    </message>
    <message>
      <source>Stop the turn and send this now?</source>
      <translation>停止本轮并立即发送吗？</translation>
    </message>
    <message>
      <source>Stop them</source>
      <translation>停止它们</translation>
    </message>
    <message>
      <source>Stop writing</source>
      <translation>停止撰写</translation>
    </message>
    <message>
      <source>Stopped</source>
      <translation>已停止</translation>
    </message>
    <message>
      <source>Stopped by the user.</source>
      <translation>已被用户停止。</translation>
    </message>
    <message>
      <source>Stopping this job also restarts the agent. Stop the turn and the other jobs first.</source>
      <translation>停止此任务也会重启智能体。请先停止本轮和其他任务。</translation>
    </message>
    <message>
      <source>Sub-agent</source>
      <translation>子智能体</translation>
    </message>
    <message>
      <source>Subcommands, each with its own --help: {names}.</source>
      <translation>子命令（各有自己的 --help）：{names}。</translation>
    </message>
    <message>
      <source>Suggestions</source>
      <translation>建议</translation>
    </message>
    <message>
      <source>Summarize earlier turns to free up context</source>
      <translation>总结之前的轮次以释放上下文</translation>
    </message>
    <message>
      <source>Summary</source>
      <translation>摘要</translation>
    </message>
    <message>
      <source>Summary given to the agent</source>
      <translation>提供给智能体的摘要</translation>
    </message>
    <message>
      <source>Switch</source>
      <translation>切换</translation>
    </message>
    <message>
      <source>Switch or create a git branch…</source>
      <translation>切换或创建 git 分支…</translation>
    </message>
    <message>
      <source>Switch to a branch</source>
      <translation>切换到分支</translation>
    </message>
    <message>
      <source>Switch to version {version}</source>
      <translation>切换到版本 {version}</translation>
    </message>
    <message>
      <source>Switch to {name}?</source>
      <translation>切换到{name}吗？</translation>
    </message>
    <message>
      <source>System theme</source>
      <translation>跟随系统主题</translation>
    </message>
    <message numerus="yes">
      <source>Table with {n} columns</source>
      <translation>
        <numerusform>{n} 列的表格</numerusform>
      </translation>
    </message>
    <message>
      <source>Take a checkpoint for an agent’s hook.</source>
      <translation>为智能体的钩子保存检查点。</translation>
    </message>
    <message>
      <source>Take a checkpoint of the project before and after each turn, for Undo</source>
      <translation>在每一轮前后为项目创建检查点，以便撤销</translation>
    </message>
    <message>
      <source>Take checkpoints for agents in your own terminal, so that their turns can be undone.</source>
      <translation>为你终端中的智能体保存检查点，使其轮次可以撤销。</translation>
    </message>
    <message>
      <source>Take the worktree’s side</source>
      <translation>采用工作树一方</translation>
    </message>
    <message>
      <source>Taking a checkpoint…</source>
      <translation>正在创建检查点…</translation>
    </message>
    <message>
      <source>Terminal</source>
      <translation>终端</translation>
    </message>
    <message>
      <source>Terminal output</source>
      <translation>终端输出</translation>
    </message>
    <message>
      <source>Terminal: attach output to your prompt</source>
      <translation>终端：将输出附加到提示词</translation>
    </message>
    <message>
      <source>Terminal: close the tab</source>
      <translation>终端：关闭标签页</translation>
    </message>
    <message>
      <source>Terminal: copy</source>
      <translation>终端：复制</translation>
    </message>
    <message>
      <source>Terminal: fill the window</source>
      <translation>终端：填满窗口</translation>
    </message>
    <message>
      <source>Terminal: find</source>
      <translation>终端：查找</translation>
    </message>
    <message>
      <source>Terminal: go to the chat</source>
      <translation>终端：转到对话</translation>
    </message>
    <message>
      <source>Terminal: hide</source>
      <translation>终端：隐藏</translation>
    </message>
    <message>
      <source>Terminal: new tab</source>
      <translation>终端：新建标签页</translation>
    </message>
    <message>
      <source>Terminal: next tab</source>
      <translation>终端：下一个标签页</translation>
    </message>
    <message>
      <source>Terminal: open a link…</source>
      <translation>终端：打开链接…</translation>
    </message>
    <message>
      <source>Terminal: page down</source>
      <translation>终端：向下翻页</translation>
    </message>
    <message>
      <source>Terminal: page up</source>
      <translation>终端：向上翻页</translation>
    </message>
    <message>
      <source>Terminal: paste</source>
      <translation>终端：粘贴</translation>
    </message>
    <message>
      <source>Terminal: previous tab</source>
      <translation>终端：上一个标签页</translation>
    </message>
    <message>
      <source>Terminal: read as text</source>
      <translation>终端：以文本方式阅读</translation>
    </message>
    <message>
      <source>Terminal: select all</source>
      <translation>终端：全选</translation>
    </message>
    <message>
      <source>Terminal: {name}</source>
      <translation>终端：{name}</translation>
    </message>
    <message>
      <source>Test</source>
      <translation>测试</translation>
    </message>
    <message>
      <source>Test connection</source>
      <translation>测试连接</translation>
    </message>
    <message>
      <source>Test {name}</source>
      <translation>测试 {name}</translation>
    </message>
    <message>
      <source>Tested</source>
      <translation>已测试</translation>
    </message>
    <message>
      <source>Text size</source>
      <translation>文字大小</translation>
    </message>
    <message>
      <source>That answer is not available for this request.</source>
      <translation>此请求不提供该选项。</translation>
    </message>
    <message>
      <source>That chat is no longer there.</source>
      <translation>该对话已不存在。</translation>
    </message>
    <message>
      <source>That chat is not archived.</source>
      <translation>该对话未归档。</translation>
    </message>
    <message>
      <source>That chat was not found on {url}.</source>
      <translation>在 {url} 上找不到该对话。</translation>
    </message>
    <message>
      <source>That is as of the last fetch. {reason}</source>
      <translation>以上次获取的内容为准。{reason}</translation>
    </message>
    <message>
      <source>That is more than the Loop server accepts at once.</source>
      <translation>超出了 Loop 服务器一次能接受的量。</translation>
    </message>
    <message>
      <source>That is on another machine. Use the terminal under the chat.</source>
      <translation>它在另一台机器上。请使用聊天下方的终端。</translation>
    </message>
    <message>
      <source>That line is not a JSON-RPC message.</source>
      <translation>该行不是 JSON-RPC 消息。</translation>
    </message>
    <message>
      <source>That list is out of date. Open it again.</source>
      <translation>该列表已过时。请重新打开。</translation>
    </message>
    <message>
      <source>That plan is no longer waiting.</source>
      <translation>该计划已不再等待处理。</translation>
    </message>
    <message>
      <source>That prompt has already been sent.</source>
      <translation>该提示已经发送。</translation>
    </message>
    <message>
      <source>That snapshot has expired.</source>
      <translation>该快照已过期。</translation>
    </message>
    <message>
      <source>That terminal has been closed.</source>
      <translation>该终端已关闭。</translation>
    </message>
    <message>
      <source>That turn has no checkpoint, so its files are not known.</source>
      <translation>该轮没有检查点，因此无法得知当时的文件。</translation>
    </message>
    <message>
      <source>The ACP registry lists more agents. We have not tested them or checked what they do.</source>
      <translation>ACP 注册表收录了更多智能体。我们没有测试过它们，也没有检查过它们的行为。</translation>
    </message>
    <message>
      <source>The ACP registry no longer lists this agent for this system.</source>
      <translation>ACP 注册表已不再为此系统收录这个智能体。</translation>
    </message>
    <message>
      <source>The Loop server already has another version of this prompt.</source>
      <translation>Loop 服务器上已有此提示的另一个版本。</translation>
    </message>
    <message>
      <source>The Loop server answers only at 127.0.0.1, localhost or [::1].</source>
      <translation>Loop 服务器只响应 127.0.0.1、localhost 或 [::1]。</translation>
    </message>
    <message>
      <source>The Loop server could not do that: {reason}</source>
      <translation>Loop 服务器无法完成该操作：{reason}</translation>
    </message>
    <message>
      <source>The Loop server could not find the earlier messages. Try again.</source>
      <translation>Loop 服务器找不到更早的消息。请重试。</translation>
    </message>
    <message>
      <source>The Loop server could not save this chat.</source>
      <translation>Loop 服务器无法保存此对话。</translation>
    </message>
    <message>
      <source>The Loop server did not confirm the prompt. Send it again: it will not run twice.</source>
      <translation>Loop 服务器未确认该提示。请再次发送，它不会运行两次。</translation>
    </message>
    <message>
      <source>The Loop server did not keep a prompt. It is back in the composer.</source>
      <translation>Loop 服务器未保留某条提示，它已回到输入框中。</translation>
    </message>
    <message>
      <source>The Loop server did not understand the request. It may be a different version.</source>
      <translation>Loop 服务器无法理解该请求，可能是版本不同。</translation>
    </message>
    <message>
      <source>The Loop server does not offer that mode.</source>
      <translation>Loop 服务器不提供该模式。</translation>
    </message>
    <message>
      <source>The Loop server does not offer that model.</source>
      <translation>Loop 服务器不提供该模型。</translation>
    </message>
    <message>
      <source>The Loop server does not offer that permission.</source>
      <translation>Loop 服务器不提供该权限。</translation>
    </message>
    <message>
      <source>The Loop server does not serve this file. It is missing, too large or outside the project.</source>
      <translation>Loop 服务器不提供此文件：文件不存在、过大或不在项目内。</translation>
    </message>
    <message>
      <source>The Loop server does not serve this image. It is missing, too large or outside the project.</source>
      <translation>Loop 服务器不提供此图片：图片不存在、过大或不在项目内。</translation>
    </message>
    <message>
      <source>The Loop server is changing its provider. Try again in a moment.</source>
      <translation>Loop 服务器正在更换提供商，请稍后重试。</translation>
    </message>
    <message>
      <source>The Loop server is shutting down.</source>
      <translation>Loop 服务器正在关闭。</translation>
    </message>
    <message>
      <source>The Loop server no longer has this chat.</source>
      <translation>Loop 服务器上已没有此对话。</translation>
    </message>
    <message>
      <source>The Loop server no longer has this project.</source>
      <translation>Loop 服务器上已没有此项目。</translation>
    </message>
    <message>
      <source>The Loop server refused the request because it seemed to come from a web page.</source>
      <translation>Loop 服务器拒绝了请求，因为它看起来来自网页。</translation>
    </message>
    <message>
      <source>The Loop server reloaded this chat. Try again.</source>
      <translation>Loop 服务器重新加载了此对话。请重试。</translation>
    </message>
    <message>
      <source>The Loop server restarted. Check whether the prompt arrived before you send it again.</source>
      <translation>Loop 服务器已重启。再次发送前，请确认该提示是否已送达。</translation>
    </message>
    <message>
      <source>The Loop server sent something that could not be read.</source>
      <translation>Loop 服务器发来的内容无法读取。</translation>
    </message>
    <message>
      <source>The MCP server {name} could not be started.</source>
      <translation>无法启动 MCP 服务器 {name}。</translation>
    </message>
    <message>
      <source>The MCP server {name} failed, and is started again for the next call.</source>
      <translation>MCP 服务器 {name} 出错，将在下次调用时重新启动。</translation>
    </message>
    <message>
      <source>The MCP server {name} is left out. {cause}</source>
      <translation>未使用 MCP 服务器 {name}。{cause}</translation>
    </message>
    <message>
      <source>The MCP server {name} is outside the sandbox.</source>
      <translation>MCP 服务器 {name} 在沙箱之外。</translation>
    </message>
    <message>
      <source>The PDF is damaged.</source>
      <translation>PDF 已损坏。</translation>
    </message>
    <message>
      <source>The PDF needs a password.</source>
      <translation>此 PDF 需要密码。</translation>
    </message>
    <message>
      <source>The address of {name} must start with http:// or https://.</source>
      <translation>{name} 的地址必须以 http:// 或 https:// 开头。</translation>
    </message>
    <message>
      <source>The agent</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>The agent can only resolve a conflict between two text files. Take a side instead.</source>
      <translation>智能体只能解决两个文本文件之间的冲突。请改为选择一方。</translation>
    </message>
    <message>
      <source>The agent continued automatically</source>
      <translation>智能体已自动继续</translation>
    </message>
    <message>
      <source>The agent could not reopen its session, so it does not remember earlier turns.</source>
      <translation>智能体无法重新打开其会话，因此不记得之前的轮次。</translation>
    </message>
    <message>
      <source>The agent did not answer.</source>
      <translation>智能体没有响应。</translation>
    </message>
    <message>
      <source>The agent ended its turn without a reply. Its model may have failed.</source>
      <translation>智能体结束了本轮却没有回复，其模型可能出错了。</translation>
    </message>
    <message>
      <source>The agent gave no reason.</source>
      <translation>智能体未说明原因。</translation>
    </message>
    <message>
      <source>The agent has a question</source>
      <translation>智能体有问题要问</translation>
    </message>
    <message>
      <source>The agent has nothing to compact yet.</source>
      <translation>智能体暂时没有可压缩的内容。</translation>
    </message>
    <message>
      <source>The agent is no longer waiting for that answer.</source>
      <translation>智能体已不再等待该答复。</translation>
    </message>
    <message>
      <source>The agent is no longer waiting for those answers.</source>
      <translation>智能体已不再等待这些答复。</translation>
    </message>
    <message>
      <source>The agent is still working.</source>
      <translation>智能体仍在工作。</translation>
    </message>
    <message>
      <source>The agent keeps working there.</source>
      <translation>智能体仍在那里工作。</translation>
    </message>
    <message>
      <source>The agent reached its limit of steps for one turn.</source>
      <translation>智能体已达到单轮的步数上限。</translation>
    </message>
    <message>
      <source>The agent refused that choice: {reason}</source>
      <translation>智能体拒绝了该选择：{reason}</translation>
    </message>
    <message>
      <source>The agent will be able to change any file and run any command as you, without asking.</source>
      <translation>智能体将能以你的身份更改任何文件、执行任何命令，且不再询问。</translation>
    </message>
    <message>
      <source>The agent works in a separate copy of the project, made from the last commit. Uncommitted changes are not copied.</source>
      <translation>智能体在基于最近一次提交的项目独立副本中工作。未提交的更改不会被复制。</translation>
    </message>
    <message>
      <source>The agent works in a separate copy of the project, made from {branch}.</source>
      <translation>智能体将在项目的独立副本中工作，该副本基于 {branch}。</translation>
    </message>
    <message>
      <source>The agent works in a separate copy of the project, with the files as they were at that turn.</source>
      <translation>智能体在项目的独立副本中工作，文件状态与该轮时相同。</translation>
    </message>
    <message>
      <source>The agent's command has an unclosed quotation mark or escape.</source>
      <translation>智能体的命令中有未闭合的引号或转义。</translation>
    </message>
    <message>
      <source>The agent's command is empty.</source>
      <translation>智能体的命令为空。</translation>
    </message>
    <message>
      <source>The answer must match {pattern}</source>
      <translation>答案必须匹配 {pattern}</translation>
    </message>
    <message>
      <source>The arguments are not valid: {error}</source>
      <translation>参数无效：{error}</translation>
    </message>
    <message>
      <source>The background process has ended, and so has this terminal. {key} opens a new one.</source>
      <translation>后台进程已结束，此终端也随之结束。按 {key} 可打开新的终端。</translation>
    </message>
    <message>
      <source>The backups use {size}.</source>
      <translation>备份占用 {size}。</translation>
    </message>
    <message>
      <source>The branch has newer commits, so it is left as it is.</source>
      <translation>该分支有更新的提交，因此保持不变。</translation>
    </message>
    <message>
      <source>The branch is pushed. Its host’s page is not known, so open the request there yourself.</source>
      <translation>分支已推送。托管平台的页面未知，请自行前往创建请求。</translation>
    </message>
    <message>
      <source>The built-in agent can use these models. Other agents bring their own.</source>
      <translation>内置智能体可以使用这些模型。其他智能体使用各自的模型。</translation>
    </message>
    <message>
      <source>The certificate of {url} is not trusted.</source>
      <translation>{url} 的证书不受信任。</translation>
    </message>
    <message>
      <source>The change is reverted. “Redo undone changes” brings it back.</source>
      <translation>更改已还原。“重做已撤销的更改”可将其恢复。</translation>
    </message>
    <message>
      <source>The changes are copied in without a commit, and the worktree stays. Files that they replace are backed up first.</source>
      <translation>更改会被复制过来但不提交，工作树保留。被替换的文件会先备份。</translation>
    </message>
    <message>
      <source>The changes that a rebase or merge set aside go to git’s stash list.</source>
      <translation>变基或合并时暂时搁置的改动会存入 git 的 stash 列表。</translation>
    </message>
    <message>
      <source>The chat backups at {path} cannot be used: {reason}.</source>
      <translation>无法使用位于 {path} 的对话备份：{reason}。</translation>
    </message>
    <message>
      <source>The chat cannot be saved: {reason}.</source>
      <translation>无法保存对话：{reason}。</translation>
    </message>
    <message>
      <source>The chat could not be exported: {reason}.</source>
      <translation>无法导出对话：{reason}。</translation>
    </message>
    <message numerus="yes">
      <source>The chat goes on without {n} images.</source>
      <translation>
        <numerusform>对话将略去 {n} 张图片继续。</numerusform>
      </translation>
    </message>
    <message>
      <source>The chat must be saved first.</source>
      <translation>须先保存对话。</translation>
    </message>
    <message>
      <source>The chat was closed.</source>
      <translation>对话已关闭。</translation>
    </message>
    <message>
      <source>The chat {id} is not open.</source>
      <translation>对话 {id} 未打开。</translation>
    </message>
    <message>
      <source>The chat {id} is waiting for you. Open Loop Desktop to answer it.</source>
      <translation>对话 {id} 正在等你。请打开 Loop Desktop 来回答。</translation>
    </message>
    <message>
      <source>The chat's file no longer holds this image.</source>
      <translation>对话的文件中已没有这张图片。</translation>
    </message>
    <message>
      <source>The chats of these servers are listed in the sidebar.</source>
      <translation>这些服务器上的对话会列在侧边栏中。</translation>
    </message>
    <message>
      <source>The chat’s project</source>
      <translation>对话所在的项目</translation>
    </message>
    <message>
      <source>The check could not be run on a copy of the project. {cause}</source>
      <translation>无法在项目副本上运行检查。{cause}</translation>
    </message>
    <message>
      <source>The check is flaky: it both passed and failed on the same files, so no turn can be blamed.</source>
      <translation>检查结果不稳定：同样的文件既通过又失败，因此无法确定是哪一轮。</translation>
    </message>
    <message>
      <source>The check names {path}, so it would not run on the copy. Use a relative path.</source>
      <translation>检查中写有 {path}，因此不会在副本上运行。请使用相对路径。</translation>
    </message>
    <message numerus="yes">
      <source>The check never passed: it failed at all {n} checkpoints that were tried.</source>
      <translation>
        <numerusform>检查从未通过：在尝试的全部 {n} 个检查点上都失败了。</numerusform>
      </translation>
    </message>
    <message>
      <source>The check passes just before it, and fails just after.</source>
      <translation>检查在它之前通过，之后失败。</translation>
    </message>
    <message>
      <source>The check passes now, on a copy of the project. If it fails for you, it may be flaky.</source>
      <translation>检查现在在项目副本上通过。如果你运行时失败，它可能不稳定。</translation>
    </message>
    <message numerus="yes">
      <source>The check ran {n} times on a copy of the project, so your files were not touched.</source>
      <translation>
        <numerusform>检查在项目副本上运行了 {n} 次，你的文件未被改动。</numerusform>
      </translation>
    </message>
    <message>
      <source>The check seems to read the real folder ({path}) and not the copy, as after an editable install. Make it use the folder that it runs in, for example with PYTHONPATH.</source>
      <translation>检查似乎读取的是真实文件夹（{path}）而不是副本，可编辑安装就会如此。请让它使用运行所在的文件夹，例如通过 PYTHONPATH。</translation>
    </message>
    <message>
      <source>The checkpoints of {name} were damaged, and have been repaired. Some earlier turns may be lost. The damaged files are in {path}.</source>
      <translation>{name} 的检查点曾损坏，现已修复。较早的部分轮次可能已丢失。损坏的文件在 {path}。</translation>
    </message>
    <message>
      <source>The command created {names}. Git, an editor or an agent may run what is in there, outside the sandbox, so it waits in {path}.</source>
      <translation>该命令创建了 {names}。Git、编辑器或智能体可能在沙箱之外运行其中的内容，因此先存放在 {path}。</translation>
    </message>
    <message>
      <source>The command exited with code {code}.</source>
      <translation>命令已退出，退出码为 {code}。</translation>
    </message>
    <message>
      <source>The command has a quotation mark that is not closed.</source>
      <translation>命令中有未闭合的引号。</translation>
    </message>
    <message>
      <source>The command has an unclosed quotation mark or escape.</source>
      <translation>命令中有未闭合的引号或转义符。</translation>
    </message>
    <message>
      <source>The command that starts it</source>
      <translation>启动它的命令</translation>
    </message>
    <message>
      <source>The command timed out after {seconds} s.</source>
      <translation>命令在 {seconds} 秒后超时。</translation>
    </message>
    <message>
      <source>The commit was not made. Your message is kept.</source>
      <translation>未能提交。你的提交说明已保留。</translation>
    </message>
    <message>
      <source>The connection failed.</source>
      <translation>连接失败。</translation>
    </message>
    <message>
      <source>The connection failed. Check the address, and that the server is running.</source>
      <translation>连接失败。请检查地址，并确认服务器正在运行。</translation>
    </message>
    <message>
      <source>The connection to the Loop server is closed.</source>
      <translation>与 Loop 服务器的连接已关闭。</translation>
    </message>
    <message>
      <source>The connection to the Loop server was lost.</source>
      <translation>与 Loop 服务器的连接已断开。</translation>
    </message>
    <message>
      <source>The connection to {url} failed. Check the address, and that the server is running.</source>
      <translation>连接 {url} 失败。请检查地址，并确认服务器正在运行。</translation>
    </message>
    <message>
      <source>The connection was lost.</source>
      <translation>连接已断开。</translation>
    </message>
    <message>
      <source>The connection was lost. A turn that had begun goes on there.</source>
      <translation>连接已断开。已开始的轮次会在那里继续。</translation>
    </message>
    <message>
      <source>The context window must be a positive number of tokens.</source>
      <translation>上下文窗口须为正的 token 数。</translation>
    </message>
    <message>
      <source>The copy has no dependencies, so the check may have to install them first.</source>
      <translation>副本中没有依赖，检查可能需要先安装它们。</translation>
    </message>
    <message>
      <source>The diagram could not be drawn.</source>
      <translation>无法绘制此图表。</translation>
    </message>
    <message numerus="yes">
      <source>The diff is long, so the reviewer did not get all of {n} files.</source>
      <translation>
        <numerusform>差异过长，有 {n} 个文件未完整提供给审查者。</numerusform>
      </translation>
    </message>
    <message>
      <source>The disk is nearly full.</source>
      <translation>磁盘快满了。</translation>
    </message>
    <message>
      <source>The download could not be unpacked: {reason}</source>
      <translation>无法解压下载的文件：{reason}</translation>
    </message>
    <message>
      <source>The download is not the file that the registry lists: its checksum differs.</source>
      <translation>下载的文件与注册表收录的不同：校验和不一致。</translation>
    </message>
    <message>
      <source>The draft could not be saved: {reason}.</source>
      <translation>无法保存草稿：{reason}。</translation>
    </message>
    <message>
      <source>The drawing library is not available on this system.</source>
      <translation>此系统上没有可用的绘图库。</translation>
    </message>
    <message>
      <source>The drawing process stopped.</source>
      <translation>绘图进程已停止。</translation>
    </message>
    <message>
      <source>The editor could not be started: {reason}.</source>
      <translation>无法启动编辑器：{reason}。</translation>
    </message>
    <message>
      <source>The exact change</source>
      <translation>具体更改</translation>
    </message>
    <message>
      <source>The export ended unexpectedly.</source>
      <translation>导出意外中止。</translation>
    </message>
    <message>
      <source>The file does not exist.</source>
      <translation>文件不存在。</translation>
    </message>
    <message>
      <source>The file is no longer executable.</source>
      <translation>该文件不再可执行。</translation>
    </message>
    <message>
      <source>The file is now executable.</source>
      <translation>该文件现在可执行。</translation>
    </message>
    <message>
      <source>The file of pins and names is damaged. It was kept as {path}.</source>
      <translation>保存置顶和名称的文件已损坏，已另存为 {path}。</translation>
    </message>
    <message>
      <source>The file shrank while it was being read.</source>
      <translation>文件在读取过程中变小了。</translation>
    </message>
    <message>
      <source>The files for it could not be gathered: {reason}</source>
      <translation>无法为它准备文件：{reason}</translation>
    </message>
    <message>
      <source>The first line of {path} is damaged.</source>
      <translation>{path} 的第一行已损坏。</translation>
    </message>
    <message>
      <source>The folder has over 200,000 new files or 4 GB of them. List the bulk in .gitignore.</source>
      <translation>此文件夹的新文件超过 20 万个或 4 GB。请把其中的大部分列入 .gitignore。</translation>
    </message>
    <message>
      <source>The folder of the Loop project {name} is missing: {path}</source>
      <translation>Loop 项目 {name} 的文件夹不存在：{path}</translation>
    </message>
    <message>
      <source>The folder that the agent works in</source>
      <translation>智能体工作所在的文件夹</translation>
    </message>
    <message>
      <source>The folder {path} does not exist.</source>
      <translation>文件夹 {path} 不存在。</translation>
    </message>
    <message>
      <source>The folder {path} was moved or deleted.</source>
      <translation>文件夹 {path} 已被移动或删除。</translation>
    </message>
    <message>
      <source>The host refused the push, and its reason is above. If {branch} is protected, create another branch and open a pull request.</source>
      <translation>托管平台拒绝了推送，原因见上方。如果 {branch} 受保护，请创建另一个分支并创建拉取请求。</translation>
    </message>
    <message>
      <source>The image is damaged.</source>
      <translation>图片已损坏。</translation>
    </message>
    <message>
      <source>The key holds characters that no key has. Copy it again.</source>
      <translation>密钥中含有不应出现的字符，请重新复制。</translation>
    </message>
    <message>
      <source>The keyring is locked, or lacks one of its secrets. Enter that again in Settings.</source>
      <translation>密钥环已锁定，或缺少它的某个密钥。请在设置中重新输入。</translation>
    </message>
    <message>
      <source>The keyring refused the key: {reason}</source>
      <translation>密钥环拒绝保存密钥：{reason}</translation>
    </message>
    <message numerus="yes">
      <source>The latest {n} chats</source>
      <translation>
        <numerusform>最近的 {n} 个对话</numerusform>
      </translation>
    </message>
    <message>
      <source>The limit has already reset. Send a prompt to continue.</source>
      <translation>限额已重置。发送提示即可继续。</translation>
    </message>
    <message>
      <source>The link to {machine} dropped. Check whether that was done.</source>
      <translation>与 {machine} 的连接曾中断。请检查该操作是否已完成。</translation>
    </message>
    <message>
      <source>The main checkout’s side</source>
      <translation>主检出一方</translation>
    </message>
    <message>
      <source>The model answered.</source>
      <translation>模型已响应。</translation>
    </message>
    <message>
      <source>The model can take only text and PNG, JPEG, GIF or WebP images.</source>
      <translation>模型只接受文本以及 PNG、JPEG、GIF 或 WebP 图片。</translation>
    </message>
    <message>
      <source>The model failed: {reason}</source>
      <translation>模型出错：{reason}</translation>
    </message>
    <message>
      <source>The model is offered only the first {n} MCP tools.</source>
      <translation>只向模型提供前 {n} 个 MCP 工具。</translation>
    </message>
    <message>
      <source>The model refused to continue.</source>
      <translation>模型拒绝继续。</translation>
    </message>
    <message>
      <source>The model sent an empty reply. Try again, or choose another model.</source>
      <translation>模型的回复为空。请重试，或选择其他模型。</translation>
    </message>
    <message>
      <source>The model server failed with status {status}. Try again, or choose another model.</source>
      <translation>模型服务器出错，状态码为 {status}。请重试，或选择其他模型。</translation>
    </message>
    <message>
      <source>The model server reported an error.</source>
      <translation>模型服务器报告了错误。</translation>
    </message>
    <message>
      <source>The model's reply was interrupted. Try again.</source>
      <translation>模型的回复中断了。请重试。</translation>
    </message>
    <message>
      <source>The model’s reason: {reason}</source>
      <translation>模型给出的理由：{reason}</translation>
    </message>
    <message>
      <source>The offset {offset} is past the end of {path}.</source>
      <translation>偏移量 {offset} 超出了 {path} 的末尾。</translation>
    </message>
    <message>
      <source>The oldText of edit {n} is not in the file. Read the file again.</source>
      <translation>文件中没有第 {n} 处编辑的 oldText。请重新读取文件。</translation>
    </message>
    <message>
      <source>The oldText of edit {n} occurs more than once. Include more lines.</source>
      <translation>第 {n} 处编辑的 oldText 出现了不止一次。请包含更多行。</translation>
    </message>
    <message>
      <source>The permissions changed while the approval waited, so nothing was done.</source>
      <translation>等待审批期间权限发生了变化，因此未执行任何操作。</translation>
    </message>
    <message>
      <source>The pins and names come from a newer Loop Desktop, and cannot be changed here.</source>
      <translation>置顶和名称来自更新版本的 Loop Desktop，无法在此更改。</translation>
    </message>
    <message>
      <source>The port could not be forwarded: {reason}.</source>
      <translation>无法转发端口：{reason}。</translation>
    </message>
    <message>
      <source>The program {program} was not found.</source>
      <translation>未找到程序 {program}。</translation>
    </message>
    <message>
      <source>The project folder {path} is missing, so this chat cannot be continued there.</source>
      <translation>项目文件夹 {path} 不存在，因此无法在那里继续此对话。</translation>
    </message>
    <message>
      <source>The project’s set-up command failed, so the check could not run.</source>
      <translation>项目的准备命令失败，因此无法运行检查。</translation>
    </message>
    <message>
      <source>The prompt is empty.</source>
      <translation>提示为空。</translation>
    </message>
    <message>
      <source>The provider is limiting requests.</source>
      <translation>提供商正在限制请求。</translation>
    </message>
    <message>
      <source>The provider is limiting requests. Check your quota, or try again later.</source>
      <translation>提供商正在限制请求。请检查配额，或稍后重试。</translation>
    </message>
    <message>
      <source>The provider must be one of {names}.</source>
      <translation>提供商须为以下之一：{names}。</translation>
    </message>
    <message>
      <source>The proxy's address must start with http://, https:// or socks5://. Check your proxy variables.</source>
      <translation>代理地址必须以 http://、https:// 或 socks5:// 开头。请检查代理环境变量。</translation>
    </message>
    <message>
      <source>The queue has changed, so that is no longer possible.</source>
      <translation>队列已变化，无法再执行该操作。</translation>
    </message>
    <message>
      <source>The record of this chat's checkpoints is damaged: {path}.</source>
      <translation>此对话的检查点记录已损坏：{path}。</translation>
    </message>
    <message>
      <source>The registry names a program outside the download: {path}</source>
      <translation>注册表指定的程序不在下载的内容中：{path}</translation>
    </message>
    <message>
      <source>The reply failed, and the agent gave no reason.</source>
      <translation>回复失败，智能体未说明原因。</translation>
    </message>
    <message>
      <source>The reply reached the model's length limit.</source>
      <translation>回复已达到模型的长度上限。</translation>
    </message>
    <message>
      <source>The reply was cut short, so this call did not run.</source>
      <translation>回复被截断，因此此调用未执行。</translation>
    </message>
    <message>
      <source>The reply was empty.</source>
      <translation>回复为空。</translation>
    </message>
    <message>
      <source>The reply was interrupted.</source>
      <translation>回复中断了。</translation>
    </message>
    <message>
      <source>The rest of this file is not shown. {cause}</source>
      <translation>此文件的其余部分未显示。{cause}</translation>
    </message>
    <message>
      <source>The review was stopped.</source>
      <translation>审查已停止。</translation>
    </message>
    <message>
      <source>The run failed.</source>
      <translation>运行失败。</translation>
    </message>
    <message>
      <source>The run failed. {reason}</source>
      <translation>运行失败。{reason}</translation>
    </message>
    <message>
      <source>The run had not finished when this chat was last saved.</source>
      <translation>上次保存此对话时，运行尚未结束。</translation>
    </message>
    <message>
      <source>The saved draft is damaged. It was kept as {path}.</source>
      <translation>保存的草稿已损坏，已另存为 {path}。</translation>
    </message>
    <message>
      <source>The search index at {path} cannot be used: {reason}.</source>
      <translation>无法使用位于 {path} 的搜索索引：{reason}。</translation>
    </message>
    <message>
      <source>The search index was damaged, and is being built again.</source>
      <translation>搜索索引已损坏，正在重建。</translation>
    </message>
    <message>
      <source>The search was stopped.</source>
      <translation>查找已停止。</translation>
    </message>
    <message>
      <source>The server answered {status}.</source>
      <translation>服务器返回了 {status}。</translation>
    </message>
    <message>
      <source>The server answered, but has no tools.</source>
      <translation>服务器已响应，但没有工具。</translation>
    </message>
    <message>
      <source>The server at {url} asks for a login, which is not supported.</source>
      <translation>{url} 上的服务器要求登录，暂不支持。</translation>
    </message>
    <message>
      <source>The server at {url} is not Loop.</source>
      <translation>{url} 上的服务器不是 Loop。</translation>
    </message>
    <message>
      <source>The server at {url} redirects elsewhere, which is not followed.</source>
      <translation>{url} 上的服务器重定向到别处，未予跟随。</translation>
    </message>
    <message>
      <source>The server at {url} stopped answering.</source>
      <translation>{url} 上的服务器已停止响应。</translation>
    </message>
    <message numerus="yes">
      <source>The server has {n} models.</source>
      <translation>
        <numerusform>服务器上有 {n} 个模型。</numerusform>
      </translation>
    </message>
    <message>
      <source>The server is too slow.</source>
      <translation>服务器太慢。</translation>
    </message>
    <message>
      <source>The server {name} is not valid: {reason}</source>
      <translation>服务器 {name} 无效：{reason}</translation>
    </message>
    <message>
      <source>The server's address must hold no password or query. Give the key separately.</source>
      <translation>服务器地址不能包含密码或查询参数。请单独提供密钥。</translation>
    </message>
    <message>
      <source>The server's address must look like http://127.0.0.1:8080/v1.</source>
      <translation>服务器地址应形如 http://127.0.0.1:8080/v1。</translation>
    </message>
    <message>
      <source>The servers, as JSON</source>
      <translation>服务器的 JSON</translation>
    </message>
    <message>
      <source>The session was resumed in another folder.</source>
      <translation>会话在另一个文件夹中恢复。</translation>
    </message>
    <message>
      <source>The set-up command and the agent may run this pull request’s code, with the copied files in reach.</source>
      <translation>准备命令和智能体可能会运行此拉取请求的代码，而这些代码可以读取复制的文件。</translation>
    </message>
    <message>
      <source>The set-up command failed, so the check did not run.</source>
      <translation>设置命令失败，因此未运行检查。</translation>
    </message>
    <message>
      <source>The set-up command failed. Send your prompt again to continue anyway.</source>
      <translation>设置命令失败了。再次发送提示即可照常继续。</translation>
    </message>
    <message>
      <source>The set-up did not finish, and nothing was installed. {cause}</source>
      <translation>设置未完成，没有安装任何内容。{cause}</translation>
    </message>
    <message>
      <source>The settings come from a newer Loop Desktop. Changes made here will not be saved.</source>
      <translation>设置来自更新版本的 Loop Desktop，在此所做的更改不会保存。</translation>
    </message>
    <message>
      <source>The settings could not be read: {reason}.</source>
      <translation>无法读取设置：{reason}。</translation>
    </message>
    <message>
      <source>The settings could not be saved: {reason}.</source>
      <translation>无法保存设置：{reason}。</translation>
    </message>
    <message>
      <source>The sub-agent’s conversation {name} was not found.</source>
      <translation>未找到子智能体的对话 {name}。</translation>
    </message>
    <message>
      <source>The summary that the agent was given no longer exists.</source>
      <translation>提供给智能体的摘要已不存在。</translation>
    </message>
    <message>
      <source>The summary took too long, so the chat is unchanged. Try /compact again.</source>
      <translation>总结耗时过长，对话未作更改。请重试 /compact。</translation>
    </message>
    <message>
      <source>The summary was empty or cut off, so the chat is unchanged. Try /compact again.</source>
      <translation>总结为空或被截断，对话未作更改。请重试 /compact。</translation>
    </message>
    <message>
      <source>The summary was no shorter than the chat. Start a new chat.</source>
      <translation>总结并不比对话更短。请开始新对话。</translation>
    </message>
    <message>
      <source>The terminal could not be started: {reason}.</source>
      <translation>无法启动终端：{reason}。</translation>
    </message>
    <message>
      <source>The terminal needs a chat with a folder. Start or open one first.</source>
      <translation>终端需要一个带文件夹的对话。请先开始或打开一个对话。</translation>
    </message>
    <message>
      <source>The terminal pane is not available on that system.</source>
      <translation>该系统上无法使用终端面板。</translation>
    </message>
    <message>
      <source>The test ended without an answer.</source>
      <translation>测试已结束，但没有得到响应。</translation>
    </message>
    <message>
      <source>The to-do list is updated.</source>
      <translation>待办清单已更新。</translation>
    </message>
    <message>
      <source>The turn made a commit or switched branch. That is not undone.</source>
      <translation>该轮进行了提交或切换了分支。这不会被撤销。</translation>
    </message>
    <message>
      <source>The turn was interrupted.</source>
      <translation>本轮被中断了。</translation>
    </message>
    <message>
      <source>The turn was not found in its session.</source>
      <translation>在其会话中找不到这一轮。</translation>
    </message>
    <message>
      <source>The turn was stopped.</source>
      <translation>本轮已被停止。</translation>
    </message>
    <message>
      <source>The turns of this chat are 1 to {last}.</source>
      <translation>此对话的轮次为 1 到 {last}。</translation>
    </message>
    <message>
      <source>The two sides could not be merged. Stage the file to keep it as it is now.</source>
      <translation>两边无法合并。暂存此文件即可保留它现在的样子。</translation>
    </message>
    <message>
      <source>The upload arrived damaged.</source>
      <translation>上传的内容已损坏。</translation>
    </message>
    <message>
      <source>The user approved the plan, and plan mode is off. Carry it out.</source>
      <translation>用户已批准计划，计划模式已关闭。请执行。</translation>
    </message>
    <message>
      <source>The user rejected the plan, and plan mode stays on. Ask what should change.</source>
      <translation>用户拒绝了计划，计划模式保持开启。请询问需要修改之处。</translation>
    </message>
    <message>
      <source>The user rejected this call, so it did not run.</source>
      <translation>用户拒绝了此调用，因此未执行。</translation>
    </message>
    <message>
      <source>The variable {name} is not a JSON object.</source>
      <translation>变量 {name} 不是 JSON 对象。</translation>
    </message>
    <message>
      <source>The variable {name} is not set.</source>
      <translation>未设置变量 {name}。</translation>
    </message>
    <message>
      <source>The worktree already has everything from {base}.</source>
      <translation>工作树已包含 {base} 的全部内容。</translation>
    </message>
    <message>
      <source>The worktree is removed. Its branch {branch} stays.</source>
      <translation>工作树已移除。它的分支 {branch} 仍然保留。</translation>
    </message>
    <message>
      <source>The worktrees and branches of {names} are removed, and their chats are archived. Their files and commits are backed up first, under Checkpoints in Settings.</source>
      <translation>将移除 {names} 的工作树和分支，并归档它们的对话。它们的文件和提交会先备份，可在设置的“检查点”中找到。</translation>
    </message>
    <message>
      <source>The worktree’s side</source>
      <translation>工作树一方</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>There are no backups.</source>
      <translation>没有备份。</translation>
    </message>
    <message>
      <source>There are no changes to review.</source>
      <translation>没有可审查的更改。</translation>
    </message>
    <message>
      <source>There are no failed checks or unresolved comments.</source>
      <translation>没有失败的检查或未解决的评论。</translation>
    </message>
    <message>
      <source>There are no hooks for {name}. The agents are: {agents}.</source>
      <translation>没有适用于 {name} 的钩子。可用的智能体：{agents}。</translation>
    </message>
    <message>
      <source>There is a server named {name} already.</source>
      <translation>已有名为 {name} 的服务器。</translation>
    </message>
    <message>
      <source>There is already a machine named {machine}.</source>
      <translation>已有名为 {machine} 的机器。</translation>
    </message>
    <message>
      <source>There is no branch named {branch}.</source>
      <translation>没有名为 {branch} 的分支。</translation>
    </message>
    <message>
      <source>There is no checkpoint, so these are the edits that the agent reported. Its commands may have changed more.</source>
      <translation>没有检查点，因此这些是智能体报告的编辑。它的命令可能还更改了其他内容。</translation>
    </message>
    <message>
      <source>There is no checkpoint. The chat shows the edits that the agent reported.</source>
      <translation>没有检查点。对话中显示了智能体报告的编辑。</translation>
    </message>
    <message>
      <source>There is no commit yet.</source>
      <translation>还没有任何提交。</translation>
    </message>
    <message>
      <source>There is no display to open a window on. The subcommands, such as export, need none.</source>
      <translation>没有可用于打开窗口的显示器。export 等子命令不需要显示器。</translation>
    </message>
    <message numerus="yes">
      <source>There is no line {line}: {path} has {n} lines.</source>
      <translation>
        <numerusform>没有第 {line} 行：{path} 共有 {n} 行。</numerusform>
      </translation>
    </message>
    <message>
      <source>There is no machine named {machine}.</source>
      <translation>没有名为 {machine} 的机器。</translation>
    </message>
    <message>
      <source>There is no method {name}.</source>
      <translation>没有 {name} 方法。</translation>
    </message>
    <message>
      <source>There is no prompt here to send again.</source>
      <translation>这里没有可重新发送的提示。</translation>
    </message>
    <message>
      <source>There is no room for two sides. Widen the panel, or hide the sidebar.</source>
      <translation>空间不足，无法并排显示。请加宽面板或隐藏侧边栏。</translation>
    </message>
    <message>
      <source>There is no saved chat {id}.</source>
      <translation>没有已保存的对话 {id}。</translation>
    </message>
    <message>
      <source>There is no skill named {name}.</source>
      <translation>没有名为 {name} 的技能。</translation>
    </message>
    <message>
      <source>There is no suitable Python, so one goes into the same folder, for another 100 MB.</source>
      <translation>那里没有合适的 Python，因此会在同一文件夹中放一份，另占 100 MB。</translation>
    </message>
    <message>
      <source>There is no tool named {name}.</source>
      <translation>没有名为 {name} 的工具。</translation>
    </message>
    <message numerus="yes">
      <source>There is no turn {number}: the chat has {n} turns.</source>
      <translation>
        <numerusform>没有第 {number} 轮：此对话共 {n} 轮。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>There is no turn {turn}: this chat has {n} turns.</source>
      <translation>
        <numerusform>没有第 {turn} 轮：此对话共有 {n} 轮。</numerusform>
      </translation>
    </message>
    <message>
      <source>There is nothing new to bring in.</source>
      <translation>没有新的内容可带入。</translation>
    </message>
    <message>
      <source>There is nothing to attach. Run a command, or select some text.</source>
      <translation>没有可附加的内容。请运行命令或选择一些文本。</translation>
    </message>
    <message>
      <source>There is nothing to compact yet: it takes two turns.</source>
      <translation>暂时没有可压缩的内容：至少需要两轮。</translation>
    </message>
    <message>
      <source>There is nothing to compact yet: the whole chat would be kept.</source>
      <translation>暂时没有可压缩的内容：整个对话都会保留。</translation>
    </message>
    <message>
      <source>There is nothing to redo.</source>
      <translation>没有可重做的内容。</translation>
    </message>
    <message>
      <source>There is nothing to resume.</source>
      <translation>没有可继续的内容。</translation>
    </message>
    <message>
      <source>These are deleted with their branches, and their chats are archived: {names}.</source>
      <translation>以下工作树及其分支将被删除，它们的对话将被归档：{names}。</translation>
    </message>
    <message>
      <source>These are running in the terminal, and can go on without the window: {names}.</source>
      <translation>以下程序正在终端中运行，窗口关闭后也可以继续：{names}。</translation>
    </message>
    <message>
      <source>These are the edits that the agent reported. Its commands may have changed more.</source>
      <translation>这些是智能体报告的编辑。它的命令可能还更改了其他内容。</translation>
    </message>
    <message>
      <source>These attempts are no longer there.</source>
      <translation>这些尝试已不存在。</translation>
    </message>
    <message>
      <source>These cannot be backed up. Tick each one to delete it permanently.</source>
      <translation>这些无法备份。逐一勾选以永久删除。</translation>
    </message>
    <message>
      <source>These changes have no comments or findings.</source>
      <translation>这些更改没有评论或发现。</translation>
    </message>
    <message>
      <source>These edits broke it.</source>
      <translation>是这些编辑导致的。</translation>
    </message>
    <message>
      <source>These files are backed up, then restored: {paths}</source>
      <translation>这些文件会先备份再还原：{paths}</translation>
    </message>
    <message>
      <source>These files are new or have changed since you last trusted it.</source>
      <translation>自你上次信任此文件夹以来，这些文件是新增的或已被更改。</translation>
    </message>
    <message>
      <source>These files are not brought in: {paths}</source>
      <translation>这些文件不会合入：{paths}</translation>
    </message>
    <message>
      <source>These files would run with all your rights. Say yes only if you trust who wrote them.</source>
      <translation>这些文件会以你的全部权限运行。只有信任其作者时才应同意。</translation>
    </message>
    <message>
      <source>These lines of {path} have changed since, so they were left alone.</source>
      <translation>{path} 的这些行此后已被修改，因此未作改动。</translation>
    </message>
    <message>
      <source>These servers come from projects’ own files. Remove one to be asked about it again.</source>
      <translation>这些服务器来自项目自己的文件。移除后会再次询问。</translation>
    </message>
    <message>
      <source>These stay behind in the worktree: {paths}</source>
      <translation>这些会留在工作树中：{paths}</translation>
    </message>
    <message>
      <source>They are in your prompt. Look them over, then send it.</source>
      <translation>已加入你的提示。请检查后再发送。</translation>
    </message>
    <message>
      <source>They can only read, and only about the project that they work in. Secrets are masked.</source>
      <translation>它们只能读取，且仅限其所在的项目。机密信息会被遮盖。</translation>
    </message>
    <message>
      <source>They do not all fit in one request, so the oldest are left out.</source>
      <translation>一次请求放不下全部内容，因此省略了最早的部分。</translation>
    </message>
    <message>
      <source>Thinking</source>
      <translation>思考</translation>
    </message>
    <message>
      <source>This JSON holds no server. It should look like {example}</source>
      <translation>这段 JSON 中没有服务器。格式应类似 {example}</translation>
    </message>
    <message>
      <source>This agent cannot compact a chat.</source>
      <translation>此智能体不能压缩对话。</translation>
    </message>
    <message>
      <source>This agent needs Node.js, which is not on this computer. Install it from nodejs.org, then try again.</source>
      <translation>此智能体需要 Node.js，但这台电脑上没有。请从 nodejs.org 安装后重试。</translation>
    </message>
    <message>
      <source>This agent needs uv, which is not on this computer. Install uv, then try again.</source>
      <translation>此智能体需要 uv，但这台电脑上没有。请安装 uv 后重试。</translation>
    </message>
    <message>
      <source>This attempt cannot take a prompt.</source>
      <translation>此尝试无法接收提示词。</translation>
    </message>
    <message>
      <source>This branch has no pull request.</source>
      <translation>此分支没有拉取请求。</translation>
    </message>
    <message>
      <source>This change is no longer in {path}.</source>
      <translation>此更改已不在 {path} 中。</translation>
    </message>
    <message>
      <source>This chat</source>
      <translation>此对话</translation>
    </message>
    <message>
      <source>This chat begins in another of Codex’s files, which is missing or cannot be read.</source>
      <translation>此对话的开头位于 Codex 的另一个文件中，该文件已丢失或无法读取。</translation>
    </message>
    <message>
      <source>This chat belongs to its agent. You can archive it, but not delete it.</source>
      <translation>此对话属于其智能体。可以归档，但不能删除。</translation>
    </message>
    <message>
      <source>This chat cannot be compacted.</source>
      <translation>此对话无法压缩。</translation>
    </message>
    <message>
      <source>This chat cannot be continued, so a comment could not be sent.</source>
      <translation>此对话无法继续，因此评论无法发送。</translation>
    </message>
    <message>
      <source>This chat cannot be continued, so there is no prompt to attach this to.</source>
      <translation>此对话无法继续，因此没有可附加到的提示词。</translation>
    </message>
    <message>
      <source>This chat cannot do that.</source>
      <translation>此对话不支持该操作。</translation>
    </message>
    <message>
      <source>This chat continues automatically at {when}, even with the window closed.</source>
      <translation>此对话将在 {when} 自动继续，即使窗口已关闭。</translation>
    </message>
    <message>
      <source>This chat could not be saved: {reason}. It is kept until you close it.</source>
      <translation>无法保存此对话：{reason}。关闭之前它会一直保留。</translation>
    </message>
    <message>
      <source>This chat has no checkpoints, so these are only the changes that its tool calls reported.</source>
      <translation>此对话没有检查点，因此这里只有其工具调用所报告的改动。</translation>
    </message>
    <message>
      <source>This chat has no checkpoints. For chats in a terminal, run: loop-desktop hooks install</source>
      <translation>此对话没有检查点。对于终端中的对话，请运行：loop-desktop hooks install</translation>
    </message>
    <message>
      <source>This chat has no message {id}.</source>
      <translation>此对话中没有消息 {id}。</translation>
    </message>
    <message>
      <source>This chat has no project folder to look for it in.</source>
      <translation>此对话没有可供查找的项目文件夹。</translation>
    </message>
    <message>
      <source>This chat has no worktree, so there is nothing to bring in.</source>
      <translation>此对话没有工作树，因此没有可并入的内容。</translation>
    </message>
    <message>
      <source>This chat is still running. Stop it or wait.</source>
      <translation>此对话仍在运行。请停止或等待。</translation>
    </message>
    <message>
      <source>This chat is too long for one picture. Export it in another format.</source>
      <translation>此对话太长，无法导出为一张图片。请改用其他格式。</translation>
    </message>
    <message>
      <source>This chat was pinned or archived in {agent}. Change it there, or connect to its server.</source>
      <translation>此对话是在 {agent} 中置顶或归档的。请在那里更改，或连接到它的服务器。</translation>
    </message>
    <message>
      <source>This chat was saved by a newer Loop Desktop. Update to continue it.</source>
      <translation>此对话由更新版本的 Loop Desktop 保存。请升级后再继续。</translation>
    </message>
    <message>
      <source>This chat's draft comes from a newer Loop Desktop. A new one will not be saved.</source>
      <translation>此对话的草稿来自更新版本的 Loop Desktop，新草稿不会保存。</translation>
    </message>
    <message>
      <source>This chat's files are on its server, not on this computer.</source>
      <translation>此对话的文件在它的服务器上，不在这台电脑上。</translation>
    </message>
    <message>
      <source>This chat’s folder is missing. Choose a folder to continue in.</source>
      <translation>此对话的文件夹已不存在。请选择一个文件夹以继续。</translation>
    </message>
    <message>
      <source>This command also works while you type, so it needs Ctrl, Alt or a function key.</source>
      <translation>此命令在输入时也有效，因此需要 Ctrl、Alt 或功能键。</translation>
    </message>
    <message>
      <source>This command would run outside the sandbox, with all your rights.</source>
      <translation>此命令将在沙箱之外以你的全部权限运行。</translation>
    </message>
    <message>
      <source>This computer</source>
      <translation>这台电脑</translation>
    </message>
    <message>
      <source>This computer has no keyring, so the key cannot be saved. Set {variable} before starting Loop Desktop.</source>
      <translation>本机没有密钥环，无法保存密钥。请在启动 Loop Desktop 前设置 {variable}。</translation>
    </message>
    <message>
      <source>This computer has no keyring, so the secrets of {name} cannot be saved. Write {example} in place of each, and set that variable before starting Loop Desktop.</source>
      <translation>此电脑没有密钥环，无法保存 {name} 的密钥。请用 {example} 代替每个密钥，并在启动 Loop Desktop 之前设置该变量。</translation>
    </message>
    <message>
      <source>This fetches {packages} from npm, with the packages that it depends on, and runs their install scripts.</source>
      <translation>将从 npm 下载 {packages} 及其依赖的软件包，并运行它们的安装脚本。</translation>
    </message>
    <message>
      <source>This fetches {package} from PyPI, with the packages that it depends on, and Python if it needs another.</source>
      <translation>将从 PyPI 下载 {package} 及其依赖的软件包；如果它需要其他版本的 Python，也会一并下载。</translation>
    </message>
    <message>
      <source>This fetches {url} and unpacks it.</source>
      <translation>将下载 {url} 并解压。</translation>
    </message>
    <message>
      <source>This file cannot be read: {reason}.</source>
      <translation>无法读取此文件：{reason}。</translation>
    </message>
    <message>
      <source>This file has no conflict.</source>
      <translation>此文件没有冲突。</translation>
    </message>
    <message>
      <source>This file is too large to show.</source>
      <translation>此文件太大，无法显示。</translation>
    </message>
    <message>
      <source>This folder</source>
      <translation>此文件夹</translation>
    </message>
    <message>
      <source>This folder is a separate git repository.</source>
      <translation>此文件夹是一个独立的 git 仓库。</translation>
    </message>
    <message>
      <source>This folder is not in a git repository.</source>
      <translation>此文件夹不在 git 仓库中。</translation>
    </message>
    <message>
      <source>This folder's checkpoints come from a newer Loop Desktop.</source>
      <translation>此文件夹的检查点来自更新版本的 Loop Desktop。</translation>
    </message>
    <message>
      <source>This is a sample. No agent is running, and nothing on this computer is changed.</source>
      <translation>这是示例。没有智能体在运行，本机上的内容也不会被更改。</translation>
    </message>
    <message>
      <source>This is a symbolic link. The line shows where it points.</source>
      <translation>这是符号链接。该行显示它指向的位置。</translation>
    </message>
    <message>
      <source>This is larger than {limit} MiB, which is too much to send.</source>
      <translation>内容超过 {limit} MiB，太大，无法发送。</translation>
    </message>
    <message>
      <source>This is not valid JSON. Look at line {n}.</source>
      <translation>这不是有效的 JSON。请检查第 {n} 行。</translation>
    </message>
    <message>
      <source>This is the newest version.</source>
      <translation>已是最新版本。</translation>
    </message>
    <message>
      <source>This is your backup. The original chat is gone, so its agent cannot resume it.</source>
      <translation>这是你的备份。原对话已不存在，因此其智能体无法继续它。</translation>
    </message>
    <message>
      <source>This kind of address cannot be opened.</source>
      <translation>无法打开此类地址。</translation>
    </message>
    <message>
      <source>This leaves out your own edits, commands in chats without checkpoints, and changes from before a rename.</source>
      <translation>不包括你自己的编辑、没有检查点的对话中的命令，以及重命名之前的更改。</translation>
    </message>
    <message>
      <source>This line is blank, so it cannot be told from other blank lines.</source>
      <translation>此行为空行，无法与其他空行区分。</translation>
    </message>
    <message>
      <source>This link leads to a server on {machine}. Only this computer can use the port, until you stop it from the machine’s name above the chat.</source>
      <translation>此链接指向 {machine} 上的服务器。只有这台电脑能使用该端口；点击聊天上方的机器名称可停止转发。</translation>
    </message>
    <message>
      <source>This message has no text to copy.</source>
      <translation>此消息没有可复制的文字。</translation>
    </message>
    <message>
      <source>This model does not offer that effort.</source>
      <translation>此模型不提供该推理强度。</translation>
    </message>
    <message>
      <source>This model does not take images.</source>
      <translation>此模型不接受图片。</translation>
    </message>
    <message>
      <source>This model takes tools only through the Responses API. Choose the provider openai-responses.</source>
      <translation>此模型只能通过 Responses API 使用工具。请选择提供商 openai-responses。</translation>
    </message>
    <message>
      <source>This needs Qt, and Loop Desktop was installed without it.</source>
      <translation>此操作需要 Qt，但安装 Loop Desktop 时未包含它。</translation>
    </message>
    <message>
      <source>This program cannot tell pasting from typing, so each line may run as a command at once.</source>
      <translation>此程序无法区分粘贴和键入，因此每一行都可能立即作为命令执行。</translation>
    </message>
    <message>
      <source>This project has no remote for {repository}.</source>
      <translation>此项目没有指向 {repository} 的远程仓库。</translation>
    </message>
    <message>
      <source>This project has no worktrees.</source>
      <translation>此项目没有工作树。</translation>
    </message>
    <message>
      <source>This prompt does not fit the model's context window, even with the rest of the chat summarized. Shorten it, or choose a model with a larger window.</source>
      <translation>即使对话的其余部分已被摘要，这条提示仍超出模型的上下文窗口。请缩短它，或选择窗口更大的模型。</translation>
    </message>
    <message>
      <source>This prompt was not delivered.</source>
      <translation>此提示未送达。</translation>
    </message>
    <message>
      <source>This reply had not finished when the chat was branched.</source>
      <translation>创建分支时，此回复尚未完成。</translation>
    </message>
    <message>
      <source>This reply was cut off.</source>
      <translation>此回复被中断了。</translation>
    </message>
    <message>
      <source>This reply was interrupted, so the agent asked the model again.</source>
      <translation>此回复中断了，智能体已重新请求模型。</translation>
    </message>
    <message>
      <source>This repository has no remote</source>
      <translation>此仓库没有远程仓库</translation>
    </message>
    <message>
      <source>This repository has no remote. Add one with: git remote add origin ADDRESS</source>
      <translation>此仓库没有远程仓库。添加方法：git remote add origin 地址</translation>
    </message>
    <message>
      <source>This repository is not trusted, so its hooks and filters did not run for the new worktree.</source>
      <translation>此仓库未受信任，因此创建工作树时没有运行它的钩子和过滤器。</translation>
    </message>
    <message>
      <source>This repository names programs that you have not trusted. Try again, to be asked.</source>
      <translation>此仓库指定了你尚未信任的程序。请重试，届时会询问你。</translation>
    </message>
    <message>
      <source>This session does not name its project folder, so it cannot be continued.</source>
      <translation>此会话未记录项目文件夹，因此无法继续。</translation>
    </message>
    <message>
      <source>This starts a new chat from just before turn {turn}. The current chat stays as it is.</source>
      <translation>这将从第 {turn} 轮之前开始一个新对话。当前对话保持不变。</translation>
    </message>
    <message>
      <source>This starts a new chat from the end of turn {turn}. The current chat stays as it is.</source>
      <translation>这将从第 {turn} 轮结束处开始一个新对话。当前对话保持不变。</translation>
    </message>
    <message>
      <source>This terminal belongs to another version of Loop Desktop. Close it and open a new one.</source>
      <translation>此终端属于另一个版本的 Loop Desktop。请关闭它并打开新的终端。</translation>
    </message>
    <message>
      <source>This terminal’s screen arrived damaged.</source>
      <translation>收到的终端屏幕内容已损坏。</translation>
    </message>
    <message>
      <source>This turn</source>
      <translation>这一轮</translation>
    </message>
    <message>
      <source>This turn broke it.</source>
      <translation>是这一轮导致的。</translation>
    </message>
    <message>
      <source>This turn has no checkpoint. {reason}</source>
      <translation>这一轮没有检查点。{reason}</translation>
    </message>
    <message>
      <source>This turn made a commit or switched branch. Undo restores the files, but leaves that as it is.</source>
      <translation>本轮进行了提交或切换了分支。撤销会恢复文件，但不会改变这一点。</translation>
    </message>
    <message>
      <source>This turn’s changes could not be listed, but can still be undone. {reason}</source>
      <translation>无法列出本轮的改动，但仍可撤销。{reason}</translation>
    </message>
    <message>
      <source>This version of Loop cannot do that.</source>
      <translation>此版本的 Loop 不支持该操作。</translation>
    </message>
    <message>
      <source>This was a dry run, so nothing was changed.</source>
      <translation>这只是演练，未作任何改动。</translation>
    </message>
    <message>
      <source>This worktree is locked. To remove it, first run: git worktree unlock</source>
      <translation>此工作树已锁定。若要移除，请先运行：git worktree unlock</translation>
    </message>
    <message>
      <source>This worktree replays a past turn, so it cannot be updated.</source>
      <translation>此工作树用于重放过去的轮次，因此无法更新。</translation>
    </message>
    <message>
      <source>This year</source>
      <translation>今年</translation>
    </message>
    <message>
      <source>Those changes were made for this prompt: {prompt}</source>
      <translation>这些更改对应的提示是：{prompt}</translation>
    </message>
    <message>
      <source>Through a command</source>
      <translation>通过命令</translation>
    </message>
    <message>
      <source>Tick all {count}</source>
      <translation>勾选全部 {count} 项</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Tip</source>
      <translation>提示</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>标题</translation>
    </message>
    <message>
      <source>To all</source>
      <translation>发给全部</translation>
    </message>
    <message>
      <source>To see it: {command}</source>
      <translation>查看：{command}</translation>
    </message>
    <message>
      <source>To undo it: {command}</source>
      <translation>撤销：{command}</translation>
    </message>
    <message>
      <source>To undo these changes too, pass --all.</source>
      <translation>若要同时撤销这些更改，请加上 --all。</translation>
    </message>
    <message>
      <source>To {agent}</source>
      <translation>发给 {agent}</translation>
    </message>
    <message>
      <source>To {destination}</source>
      <translation>到 {destination}</translation>
    </message>
    <message>
      <source>To-do list</source>
      <translation>待办清单</translation>
    </message>
    <message>
      <source>To-do list at that point</source>
      <translation>当时的待办清单</translation>
    </message>
    <message>
      <source>Today</source>
      <translation>今天</translation>
    </message>
    <message>
      <source>Token counts come from the agents’ own records. Some agents count too few output tokens.</source>
      <translation>词元数来自智能体自己的记录。有些智能体统计的输出词元偏少。</translation>
    </message>
    <message>
      <source>Tokens</source>
      <translation>Token</translation>
    </message>
    <message>
      <source>Tokens per day</source>
      <translation>每日 token</translation>
    </message>
    <message>
      <source>Tokens per month</source>
      <translation>每月 token</translation>
    </message>
    <message>
      <source>Tokens per week</source>
      <translation>每周 token</translation>
    </message>
    <message>
      <source>Tokens; leave empty if unknown</source>
      <translation>token 数；未知则留空</translation>
    </message>
    <message>
      <source>Tools</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Total</source>
      <translation>合计</translation>
    </message>
    <message>
      <source>Total: {amounts}</source>
      <translation>累计：{amounts}</translation>
    </message>
    <message>
      <source>Tree</source>
      <translation>树状</translation>
    </message>
    <message>
      <source>Tried</source>
      <translation>尝试次数</translation>
    </message>
    <message>
      <source>Tried again after: {reason}</source>
      <translation>已重试，原因：{reason}</translation>
    </message>
    <message>
      <source>Trust this folder</source>
      <translation>信任此文件夹</translation>
    </message>
    <message>
      <source>Trust this folder?</source>
      <translation>要信任此文件夹吗？</translation>
    </message>
    <message>
      <source>Trusted</source>
      <translation>已信任</translation>
    </message>
    <message>
      <source>Trusted folders</source>
      <translation>已信任的文件夹</translation>
    </message>
    <message>
      <source>Try again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Try now</source>
      <translation>立即重试</translation>
    </message>
    <message>
      <source>Try the same prompt with several agents at once.</source>
      <translation>让多个智能体同时尝试同一提示词。</translation>
    </message>
    <message>
      <source>Try this turn again</source>
      <translation>重试这一轮</translation>
    </message>
    <message>
      <source>Try this turn again…</source>
      <translation>重试这一轮…</translation>
    </message>
    <message>
      <source>Try this turn with others</source>
      <translation>让其他智能体尝试本轮</translation>
    </message>
    <message>
      <source>Try this turn with others…</source>
      <translation>让其他智能体尝试本轮…</translation>
    </message>
    <message>
      <source>Trying…</source>
      <translation>正在尝试…</translation>
    </message>
    <message>
      <source>Turn off</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Turn off undo for {agent} in your terminal?</source>
      <translation>关闭终端中 {agent} 的撤销功能？</translation>
    </message>
    <message>
      <source>Turn on</source>
      <translation>开启</translation>
    </message>
    <message>
      <source>Turn on undo for {agent} in your terminal?</source>
      <translation>为终端中的 {agent} 开启撤销功能？</translation>
    </message>
    <message>
      <source>Turn on…</source>
      <translation>开启…</translation>
    </message>
    <message>
      <source>Turn {n}</source>
      <translation>第 {n} 轮</translation>
    </message>
    <message>
      <source>Turn {turn} has been undone already.</source>
      <translation>第 {turn} 轮已经撤销过了。</translation>
    </message>
    <message>
      <source>Turn {turn} has no checkpoint.</source>
      <translation>第 {turn} 轮没有检查点。</translation>
    </message>
    <message>
      <source>Turn {turn} is still running.</source>
      <translation>第 {turn} 轮仍在运行。</translation>
    </message>
    <message>
      <source>Turns that added “{line}”</source>
      <translation>添加了“{line}”的轮次</translation>
    </message>
    <message>
      <source>Turns that changed {name}</source>
      <translation>更改过 {name} 的轮次</translation>
    </message>
    <message>
      <source>Turns without a checkpoint are left out.</source>
      <translation>未包含没有检查点的轮次。</translation>
    </message>
    <message>
      <source>Two agents that edit the same files can spoil each other’s work. A worktree gives this chat its own copy.</source>
      <translation>两个智能体编辑相同的文件时可能破坏彼此的工作。工作树可以给此对话一份自己的副本。</translation>
    </message>
    <message>
      <source>Two of the edits overlap. Join them into one.</source>
      <translation>有两处编辑互相重叠，请合并为一处。</translation>
    </message>
    <message>
      <source>Type a command</source>
      <translation>输入命令</translation>
    </message>
    <message>
      <source>Type a pull request’s number.</source>
      <translation>请输入拉取请求的编号。</translation>
    </message>
    <message>
      <source>URL</source>
      <translation>URL</translation>
    </message>
    <message>
      <source>Unarchive</source>
      <translation>取消归档</translation>
    </message>
    <message>
      <source>Uncommitted</source>
      <translation>未提交</translation>
    </message>
    <message>
      <source>Undo</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>Undo bringing the work in…</source>
      <translation>撤销上一次合入…</translation>
    </message>
    <message>
      <source>Undo everything since this turn…</source>
      <translation>撤销从这一轮起的全部改动…</translation>
    </message>
    <message>
      <source>Undo for its terminal sessions too</source>
      <translation>其终端会话也可撤销</translation>
    </message>
    <message>
      <source>Undo for {agent} in your terminal</source>
      <translation>终端中 {agent} 的撤销功能</translation>
    </message>
    <message>
      <source>Undo keeping</source>
      <translation>撤销保留</translation>
    </message>
    <message>
      <source>Undo later turns too…</source>
      <translation>同时撤销之后的轮次…</translation>
    </message>
    <message>
      <source>Undo one turn's changes to files, and keep everyone else's.</source>
      <translation>撤销某一轮对文件的更改，并保留其他人的更改。</translation>
    </message>
    <message>
      <source>Undo or discard the file…</source>
      <translation>撤销或放弃此文件的改动…</translation>
    </message>
    <message>
      <source>Undo the changes of {count} turns?</source>
      <translation>要撤销 {count} 轮的改动吗？</translation>
    </message>
    <message>
      <source>Undo the changes to this file?</source>
      <translation>要撤销对此文件的改动吗？</translation>
    </message>
    <message>
      <source>Undo the later changes</source>
      <translation>撤销之后的更改</translation>
    </message>
    <message>
      <source>Undo the later changes?</source>
      <translation>撤销之后的更改？</translation>
    </message>
    <message>
      <source>Undo the latest turn’s changes to files</source>
      <translation>撤销最近一轮对文件的更改</translation>
    </message>
    <message>
      <source>Undo the latest turn’s changes…</source>
      <translation>撤销最近一轮的改动…</translation>
    </message>
    <message>
      <source>Undo these changes?</source>
      <translation>要撤销这些更改吗？</translation>
    </message>
    <message>
      <source>Undo these edits</source>
      <translation>撤销这些编辑</translation>
    </message>
    <message>
      <source>Undo this chat…</source>
      <translation>撤销此对话…</translation>
    </message>
    <message>
      <source>Undo this file…</source>
      <translation>撤销此文件…</translation>
    </message>
    <message>
      <source>Undo this turn</source>
      <translation>撤销这一轮</translation>
    </message>
    <message>
      <source>Undo this turn’s changes?</source>
      <translation>要撤销这一轮的改动吗？</translation>
    </message>
    <message>
      <source>Undo this turn…</source>
      <translation>撤销这一轮…</translation>
    </message>
    <message numerus="yes">
      <source>Undo {n} files</source>
      <translation>
        <numerusform>撤销 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Undoing it keeps the later turns.</source>
      <translation>撤销它会保留之后的轮次。</translation>
    </message>
    <message>
      <source>Undo…</source>
      <translation>撤销…</translation>
    </message>
    <message>
      <source>Unexpected failure: {error}</source>
      <translation>意外错误：{error}</translation>
    </message>
    <message>
      <source>Unknown</source>
      <translation>未知</translation>
    </message>
    <message>
      <source>Unmute</source>
      <translation>取消静音</translation>
    </message>
    <message>
      <source>Unpacking this safely needs Python 3.11.4 or later.</source>
      <translation>安全解压需要 Python 3.11.4 或更高版本。</translation>
    </message>
    <message>
      <source>Unpacking…</source>
      <translation>正在解压…</translation>
    </message>
    <message>
      <source>Unpin</source>
      <translation>取消置顶</translation>
    </message>
    <message>
      <source>Unstage all</source>
      <translation>全部取消暂存</translation>
    </message>
    <message>
      <source>Unstage this file</source>
      <translation>取消暂存此文件</translation>
    </message>
    <message>
      <source>Unstage this hunk</source>
      <translation>取消暂存此片段</translation>
    </message>
    <message>
      <source>Untitled</source>
      <translation>无标题</translation>
    </message>
    <message>
      <source>Untitled chat</source>
      <translation>无标题对话</translation>
    </message>
    <message>
      <source>Up to date</source>
      <translation>已是最新</translation>
    </message>
    <message>
      <source>Up to {n} agents can try one prompt.</source>
      <translation>一条提示词最多可由 {n} 个智能体尝试。</translation>
    </message>
    <message>
      <source>Update</source>
      <translation>更新</translation>
    </message>
    <message>
      <source>Update from the base branch</source>
      <translation>从基础分支更新</translation>
    </message>
    <message>
      <source>Update now…</source>
      <translation>立即更新…</translation>
    </message>
    <message>
      <source>Update {agent}?</source>
      <translation>更新 {agent}？</translation>
    </message>
    <message>
      <source>Update {target}</source>
      <translation>更新{target}</translation>
    </message>
    <message>
      <source>Updated the to-do list</source>
      <translation>已更新待办清单</translation>
    </message>
    <message numerus="yes">
      <source>Updated the to-do list {n} times</source>
      <translation>
        <numerusform>已更新待办清单 {n} 次</numerusform>
      </translation>
    </message>
    <message>
      <source>Updated {done}</source>
      <translation>已更新{done}</translation>
    </message>
    <message>
      <source>Updating a worktree that has commits of its own needs git 2.38 or later.</source>
      <translation>更新有自己提交的工作树需要 git 2.38 或更高版本。</translation>
    </message>
    <message>
      <source>Updating the worktree…</source>
      <translation>正在更新工作树…</translation>
    </message>
    <message>
      <source>Updating {target}</source>
      <translation>正在更新{target}</translation>
    </message>
    <message>
      <source>Uploading {size} MB…</source>
      <translation>正在上传 {size} MB…</translation>
    </message>
    <message>
      <source>Usage</source>
      <translation>用量</translation>
    </message>
    <message>
      <source>Use a worktree…</source>
      <translation>使用工作树…</translation>
    </message>
    <message>
      <source>Use as an agent’s command</source>
      <translation>用作智能体的命令</translation>
    </message>
    <message>
      <source>Use tool {target}</source>
      <translation>调用工具 {target}</translation>
    </message>
    <message>
      <source>Used no tools</source>
      <translation>未调用工具</translation>
    </message>
    <message>
      <source>Used tool {done}</source>
      <translation>已调用工具 {done}</translation>
    </message>
    <message>
      <source>Used tools</source>
      <translation>已调用工具</translation>
    </message>
    <message>
      <source>Used {name}</source>
      <translation>已调用 {name}</translation>
    </message>
    <message numerus="yes">
      <source>Used {name} {n} times</source>
      <translation>
        <numerusform>使用了 {name} {n} 次</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>Used {n} tools</source>
      <translation>
        <numerusform>使用了 {n} 个工具</numerusform>
      </translation>
    </message>
    <message>
      <source>Using tool {target}</source>
      <translation>正在调用工具 {target}</translation>
    </message>
    <message>
      <source>Variables</source>
      <translation>变量</translation>
    </message>
    <message>
      <source>Version {version} is kept, so you can go back to it.</source>
      <translation>会保留版本 {version}，你可以随时切换回去。</translation>
    </message>
    <message>
      <source>Version {version} stays in use.</source>
      <translation>继续使用版本 {version}。</translation>
    </message>
    <message>
      <source>Video</source>
      <translation>视频</translation>
    </message>
    <message>
      <source>View</source>
      <translation>视图</translation>
    </message>
    <message>
      <source>View file</source>
      <translation>查看文件</translation>
    </message>
    <message>
      <source>Viewed</source>
      <translation>已查看</translation>
    </message>
    <message>
      <source>Volume</source>
      <translation>音量</translation>
    </message>
    <message>
      <source>Wait for compaction to finish, or stop it.</source>
      <translation>请等待压缩完成，或停止压缩。</translation>
    </message>
    <message>
      <source>Wait for the agent to finish.</source>
      <translation>请等待智能体完成。</translation>
    </message>
    <message>
      <source>Wait for {target}</source>
      <translation>等待{target}</translation>
    </message>
    <message>
      <source>Wait until the work on this agent has finished, or cancel it.</source>
      <translation>请等待对此智能体的操作完成，或将其取消。</translation>
    </message>
    <message>
      <source>Waited for background work</source>
      <translation>已等待后台任务</translation>
    </message>
    <message numerus="yes">
      <source>Waited for background work {n} times</source>
      <translation>
        <numerusform>等待了 {n} 次后台任务</numerusform>
      </translation>
    </message>
    <message>
      <source>Waited for {done}</source>
      <translation>已等待{done}</translation>
    </message>
    <message>
      <source>Waiting for the MCP server {name}…</source>
      <translation>正在等待 MCP 服务器 {name}…</translation>
    </message>
    <message>
      <source>Waiting for the connection</source>
      <translation>正在等待连接恢复</translation>
    </message>
    <message>
      <source>Waiting for you</source>
      <translation>正在等待你</translation>
    </message>
    <message>
      <source>Waiting for {machines}.</source>
      <translation>正在等待 {machines}。</translation>
    </message>
    <message>
      <source>Waiting for {target}</source>
      <translation>正在等待{target}</translation>
    </message>
    <message>
      <source>Waiting to continue automatically</source>
      <translation>等待自动继续</translation>
    </message>
    <message>
      <source>Waiting to update</source>
      <translation>等待更新</translation>
    </message>
    <message>
      <source>Warning</source>
      <translation>警告</translation>
    </message>
    <message>
      <source>We have not tested this agent. Install it only if you trust its makers.</source>
      <translation>我们没有测试过这个智能体。请只在信任其开发者时安装。</translation>
    </message>
    <message>
      <source>Web page</source>
      <translation>网页</translation>
    </message>
    <message>
      <source>Weekly limit</source>
      <translation>每周限额</translation>
    </message>
    <message>
      <source>What shall we work on?</source>
      <translation>今天要做点什么？</translation>
    </message>
    <message>
      <source>When I close the window while agents work</source>
      <translation>智能体工作期间关闭窗口时</translation>
    </message>
    <message>
      <source>When the agent has finished, bring the work in again.</source>
      <translation>智能体完成后，请再次带入这些修改。</translation>
    </message>
    <message>
      <source>Which changes</source>
      <translation>改动范围</translation>
    </message>
    <message>
      <source>Which chats changed a file?</source>
      <translation>哪些对话更改过某个文件？</translation>
    </message>
    <message>
      <source>Which chats changed this?</source>
      <translation>哪些对话更改过此文件？</translation>
    </message>
    <message>
      <source>Which chats wrote this line?</source>
      <translation>哪些对话写下了这一行？</translation>
    </message>
    <message>
      <source>White space is ignored</source>
      <translation>已忽略空白</translation>
    </message>
    <message>
      <source>White space is shown</source>
      <translation>已显示空白</translation>
    </message>
    <message>
      <source>Who reviews the branch?</source>
      <translation>由谁审查此分支？</translation>
    </message>
    <message>
      <source>Who reviews the uncommitted changes?</source>
      <translation>由谁审查未提交的更改？</translation>
    </message>
    <message>
      <source>Who reviews this chat’s changes?</source>
      <translation>由谁审查此对话的更改？</translation>
    </message>
    <message>
      <source>Who reviews this turn?</source>
      <translation>由谁审查这一轮？</translation>
    </message>
    <message>
      <source>Whole word</source>
      <translation>全字匹配</translation>
    </message>
    <message>
      <source>Will be added</source>
      <translation>将被添加</translation>
    </message>
    <message>
      <source>Will be changed</source>
      <translation>将被修改</translation>
    </message>
    <message>
      <source>Will be deleted</source>
      <translation>将被删除</translation>
    </message>
    <message>
      <source>Will be merged</source>
      <translation>将被合并</translation>
    </message>
    <message>
      <source>Will be moved back from {path}</source>
      <translation>将从 {path} 移回</translation>
    </message>
    <message>
      <source>Will be recreated</source>
      <translation>将被重新创建</translation>
    </message>
    <message>
      <source>Will be restored</source>
      <translation>将被还原</translation>
    </message>
    <message>
      <source>Will be restored, keeping later edits</source>
      <translation>将被还原，并保留之后的编辑</translation>
    </message>
    <message>
      <source>Will keep the main checkout’s side of the conflict</source>
      <translation>冲突处将保留主检出一方</translation>
    </message>
    <message>
      <source>Will take the worktree’s side of the conflict</source>
      <translation>冲突处将采用工作树一方</translation>
    </message>
    <message>
      <source>With --host NAME it works on that machine: a saved one, or a destination of ssh’s.</source>
      <translation>加上 --host NAME 可在那台机器上执行：已保存的机器，或 ssh 的目标。</translation>
    </message>
    <message>
      <source>With full access the agent changes any file and runs any command without asking.</source>
      <translation>在完全访问模式下，智能体不经询问即可更改任何文件、执行任何命令。</translation>
    </message>
    <message>
      <source>With only the changes of {row}</source>
      <translation>仅含{row}的更改</translation>
    </message>
    <message>
      <source>Words are matched literally, in any order.</source>
      <translation>按字面匹配各个词，顺序不限。</translation>
    </message>
    <message>
      <source>Work in a new worktree</source>
      <translation>在新的工作树中工作</translation>
    </message>
    <message>
      <source>Work in the project’s folder</source>
      <translation>在项目文件夹中工作</translation>
    </message>
    <message>
      <source>Work on projects on other machines. Their chats are listed in the sidebar.</source>
      <translation>在其他机器上的项目中工作。它们的聊天会列在侧边栏中。</translation>
    </message>
    <message>
      <source>Working</source>
      <translation>工作中</translation>
    </message>
    <message>
      <source>Working in another program…</source>
      <translation>正在另一个程序中工作…</translation>
    </message>
    <message>
      <source>Working when last heard from</source>
      <translation>最后一次联系时仍在工作</translation>
    </message>
    <message>
      <source>Working…</source>
      <translation>处理中…</translation>
    </message>
    <message>
      <source>Workspace write</source>
      <translation>工作区可写</translation>
    </message>
    <message>
      <source>Worktrees</source>
      <translation>工作树</translation>
    </message>
    <message>
      <source>Worktrees of {project}</source>
      <translation>{project} 的工作树</translation>
    </message>
    <message>
      <source>Worktrees…</source>
      <translation>工作树…</translation>
    </message>
    <message>
      <source>Write --host in full.</source>
      <translation>请完整写出 --host。</translation>
    </message>
    <message>
      <source>Write a chat out as text, data or a picture.</source>
      <translation>将对话导出为文本、数据或图片。</translation>
    </message>
    <message>
      <source>Write a prompt</source>
      <translation>撰写提示</translation>
    </message>
    <message>
      <source>Write it for me</source>
      <translation>帮我写</translation>
    </message>
    <message>
      <source>Write {target}</source>
      <translation>写入 {target}</translation>
    </message>
    <message>
      <source>Writing {target}</source>
      <translation>正在写入 {target}</translation>
    </message>
    <message>
      <source>Writing…</source>
      <translation>正在撰写…</translation>
    </message>
    <message>
      <source>Written to the cache</source>
      <translation>缓存写入</translation>
    </message>
    <message>
      <source>Wrote files</source>
      <translation>已写入文件</translation>
    </message>
    <message>
      <source>Wrote {done}</source>
      <translation>已写入 {done}</translation>
    </message>
    <message numerus="yes">
      <source>Wrote {n} files</source>
      <translation>
        <numerusform>已写入 {n} 个文件</numerusform>
      </translation>
    </message>
    <message>
      <source>Wrote {path}.</source>
      <translation>已写入 {path}。</translation>
    </message>
    <message>
      <source>Yes</source>
      <translation>是</translation>
    </message>
    <message>
      <source>Yesterday</source>
      <translation>昨天</translation>
    </message>
    <message>
      <source>You</source>
      <translation>你</translation>
    </message>
    <message>
      <source>You are on {branch}. Create a branch first?</source>
      <translation>你当前在 {branch}。要先创建分支吗？</translation>
    </message>
    <message>
      <source>You can delete only chats that you started in Loop Desktop.</source>
      <translation>只能删除在 Loop Desktop 中发起的对话。</translation>
    </message>
    <message>
      <source>You can type here again once connected.</source>
      <translation>重新连接后即可继续在此输入。</translation>
    </message>
    <message>
      <source>You committed</source>
      <translation>你提交了</translation>
    </message>
    <message numerus="yes">
      <source>You discarded the changes to {n} files</source>
      <translation>
        <numerusform>你放弃了对 {n} 个文件的改动</numerusform>
      </translation>
    </message>
    <message>
      <source>You force-pushed to</source>
      <translation>你强制推送到了</translation>
    </message>
    <message>
      <source>You have not trusted this folder.</source>
      <translation>你尚未信任此文件夹。</translation>
    </message>
    <message>
      <source>You have reached GitHub’s rate limit. Try again later.</source>
      <translation>已达到 GitHub 的速率限制。请稍后重试。</translation>
    </message>
    <message>
      <source>You need an agent first. Install one, or give the built-in agent a model.</source>
      <translation>你需要先有一个智能体。可以安装一个，或为内置智能体添加模型。</translation>
    </message>
    <message>
      <source>You opened pull request</source>
      <translation>你创建了拉取请求</translation>
    </message>
    <message>
      <source>You pushed to</source>
      <translation>你推送到了</translation>
    </message>
    <message numerus="yes">
      <source>You redid the changes to {n} files</source>
      <translation>
        <numerusform>你重做了对 {n} 个文件的更改</numerusform>
      </translation>
    </message>
    <message>
      <source>You reverted a change in</source>
      <translation>你还原了一处更改：</translation>
    </message>
    <message>
      <source>You said: {words}</source>
      <translation>你说：{words}</translation>
    </message>
    <message>
      <source>You stopped after {duration}</source>
      <translation>已停止 · 用时 {duration}</translation>
    </message>
    <message>
      <source>You stopped this command</source>
      <translation>你停止了此命令</translation>
    </message>
    <message>
      <source>You stopped this reply</source>
      <translation>你停止了此回复</translation>
    </message>
    <message numerus="yes">
      <source>You undid the changes to {n} files</source>
      <translation>
        <numerusform>你撤销了对 {n} 个文件的改动</numerusform>
      </translation>
    </message>
    <message>
      <source>Your account has no such access to {remote}. To work from a fork, run “gh repo fork --remote” or add the fork as a remote, and push there.</source>
      <translation>你的账户对 {remote} 没有相应权限。若要使用复刻，请运行“gh repo fork --remote”或将复刻添加为远程仓库，然后推送到那里。</translation>
    </message>
    <message>
      <source>Your answer</source>
      <translation>你的回答</translation>
    </message>
    <message>
      <source>Your commits and uncommitted changes come along.</source>
      <translation>你的提交和未提交的更改会一并带过去。</translation>
    </message>
    <message>
      <source>Your edits</source>
      <translation>你的编辑</translation>
    </message>
    <message>
      <source>Your files are backed up first, so you can reverse this.</source>
      <translation>会先备份你的文件，因此可以还原此操作。</translation>
    </message>
    <message numerus="yes">
      <source>Your last {n} commits are not in #{number} yet</source>
      <translation>
        <numerusform>你最近的 {n} 个提交尚未进入 #{number}</numerusform>
      </translation>
    </message>
    <message>
      <source>Your settings, chats and error log are in {path}</source>
      <translation>你的设置、对话和错误日志位于 {path}</translation>
    </message>
    <message>
      <source>Your work conflicts with changes in the project’s main checkout. The files below now have both sides between conflict markers. Resolve each conflict so that both sides’ changes still work, and remove the markers. Change only the files in this worktree.</source>
      <translation>你的修改与项目主检出中的修改有冲突。下列文件现在用冲突标记包含了双方的内容。请解决每处冲突，使双方的修改都能正常工作，并删除标记。只修改此工作树中的文件。</translation>
    </message>
    <message>
      <source>Zoom in</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Zoom out</source>
      <translation>缩小</translation>
    </message>
    <message>
      <source>`{check}` fails. It passes just before the changes to {files}, and fails just after. Its output is attached. Please fix it.</source>
      <translation>`{check}` 失败了。它在更改 {files} 之前通过，之后失败。输出已附上。请修复。</translation>
    </message>
    <message>
      <source>a branch</source>
      <translation>分支</translation>
    </message>
    <message>
      <source>a change made after the turn would be undone too</source>
      <translation>本轮之后所做的更改也会被撤销</translation>
    </message>
    <message>
      <source>a chat's file, or an id that `list` prints</source>
      <translation>对话的文件，或 `list` 打印的 ID</translation>
    </message>
    <message>
      <source>a checkpoint was taken late, so this may be someone else’s change</source>
      <translation>检查点创建得较晚，因此这可能是他人的更改</translation>
    </message>
    <message>
      <source>a message</source>
      <translation>一条消息</translation>
    </message>
    <message>
      <source>a shell command; default: the project’s Test command</source>
      <translation>一条 shell 命令；默认：项目的测试命令</translation>
    </message>
    <message>
      <source>a task</source>
      <translation>一项任务</translation>
    </message>
    <message>
      <source>a transcript, a Markdown file or a project folder</source>
      <translation>会话记录、Markdown 文件或项目文件夹</translation>
    </message>
    <message>
      <source>a transcript, a Markdown file, or an id that `list` prints</source>
      <translation>会话记录、Markdown 文件，或 `list` 输出的 id</translation>
    </message>
    <message>
      <source>add each collapsed thinking row</source>
      <translation>加入每个折叠的思考行</translation>
    </message>
    <message>
      <source>add every tool's parameters and output</source>
      <translation>加入每个工具的参数和输出</translation>
    </message>
    <message numerus="yes">
      <source>and {n} more items</source>
      <translation>
        <numerusform>另有 {n} 项</numerusform>
      </translation>
    </message>
    <message>
      <source>another agent was working here, so this may be its change</source>
      <translation>另一个智能体当时也在此工作，这可能是它的改动</translation>
    </message>
    <message>
      <source>another file has this name now</source>
      <translation>现在另有一个同名文件</translation>
    </message>
    <message>
      <source>answer about every project, not just this one</source>
      <translation>回答所有项目的问题，而不只是此项目</translation>
    </message>
    <message>
      <source>approve, accept, yes</source>
      <translation>批准、同意、接受</translation>
    </message>
    <message>
      <source>asks a question</source>
      <translation>正在提问</translation>
    </message>
    <message>
      <source>autoscroll, auto-scroll, tail</source>
      <translation>自动滚动</translation>
    </message>
    <message>
      <source>background work</source>
      <translation>后台任务</translation>
    </message>
    <message>
      <source>backup</source>
      <translation>备份</translation>
    </message>
    <message>
      <source>binary</source>
      <translation>二进制</translation>
    </message>
    <message>
      <source>blame, trace, who wrote</source>
      <translation>追溯、谁写的</translation>
    </message>
    <message>
      <source>bottom, end</source>
      <translation>底部、末尾</translation>
    </message>
    <message>
      <source>by a sub-agent</source>
      <translation>由子智能体完成</translation>
    </message>
    <message>
      <source>cancel, interrupt, abort</source>
      <translation>取消、中断、终止</translation>
    </message>
    <message>
      <source>cannot be opened</source>
      <translation>无法打开</translation>
    </message>
    <message>
      <source>change message, resend</source>
      <translation>修改消息、重发</translation>
    </message>
    <message>
      <source>changed by a command</source>
      <translation>由命令更改</translation>
    </message>
    <message>
      <source>chosen</source>
      <translation>已选</translation>
    </message>
    <message>
      <source>collapsed</source>
      <translation>已折叠</translation>
    </message>
    <message>
      <source>command</source>
      <translation>命令</translation>
    </message>
    <message>
      <source>compacting</source>
      <translation>正在压缩</translation>
    </message>
    <message>
      <source>conflict</source>
      <translation>冲突</translation>
    </message>
    <message>
      <source>contents, list of prompts</source>
      <translation>目录、提示列表</translation>
    </message>
    <message>
      <source>continue from this chat: a file, or an id</source>
      <translation>从此对话继续：文件或 id</translation>
    </message>
    <message>
      <source>continue then, don’t continue, rate limit</source>
      <translation>届时继续, 不继续, 限额</translation>
    </message>
    <message>
      <source>cost, tokens, spending, price</source>
      <translation>费用、花费、价格、词元</translation>
    </message>
    <message>
      <source>current</source>
      <translation>当前</translation>
    </message>
    <message>
      <source>d MMM</source>
      <translation>M月d日</translation>
    </message>
    <message>
      <source>dark mode, night, appearance</source>
      <translation>深色模式、夜间、暗色、外观</translation>
    </message>
    <message>
      <source>ddd d MMM yyyy</source>
      <translation>yyyy年M月d日 ddd</translation>
    </message>
    <message>
      <source>default: all that you use</source>
      <translation>默认：你使用的全部</translation>
    </message>
    <message>
      <source>default: day</source>
      <translation>默认：day</translation>
    </message>
    <message>
      <source>default: read-only</source>
      <translation>默认：read-only</translation>
    </message>
    <message>
      <source>default: standard output</source>
      <translation>默认：标准输出</translation>
    </message>
    <message>
      <source>default: the agent's mode that asks first</source>
      <translation>默认：智能体会先询问的模式</translation>
    </message>
    <message>
      <source>default: the current folder</source>
      <translation>默认：当前文件夹</translation>
    </message>
    <message>
      <source>default: the latest turn that changed files</source>
      <translation>默认：最近一个改动过文件的轮次</translation>
    </message>
    <message>
      <source>default: the model's own, if known</source>
      <translation>默认：模型自身的值（如已知）</translation>
    </message>
    <message>
      <source>default: the output file's extension, else txt</source>
      <translation>默认：输出文件的扩展名，否则为 txt</translation>
    </message>
    <message>
      <source>default: the provider's own server</source>
      <translation>默认：提供商自己的服务器</translation>
    </message>
    <message>
      <source>default: the whole chat</source>
      <translation>默认：整个对话</translation>
    </message>
    <message>
      <source>delete</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>delete worktree, clean up</source>
      <translation>删除工作树、清理</translation>
    </message>
    <message>
      <source>deleted</source>
      <translation>已删除</translation>
    </message>
    <message>
      <source>deny, decline, refuse</source>
      <translation>否决、驳回、不同意</translation>
    </message>
    <message>
      <source>diff, review, changed files</source>
      <translation>差异、审查、改动的文件</translation>
    </message>
    <message>
      <source>do not mask passwords and keys</source>
      <translation>不遮盖密码和密钥</translation>
    </message>
    <message>
      <source>exit {code}</source>
      <translation>退出码 {code}</translation>
    </message>
    <message>
      <source>exit, close</source>
      <translation>退出、关闭</translation>
    </message>
    <message>
      <source>expanded</source>
      <translation>已展开</translation>
    </message>
    <message>
      <source>failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>failed with status {code}</source>
      <translation>失败，状态码 {code}</translation>
    </message>
    <message>
      <source>favourite, favorite, star, bookmark</source>
      <translation>收藏、星标、书签</translation>
    </message>
    <message>
      <source>file</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>finished</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>for pictures</source>
      <translation>用于图片</translation>
    </message>
    <message>
      <source>for pictures; default: 900</source>
      <translation>用于图片；默认：900</translation>
    </message>
    <message>
      <source>fork, duplicate, clone</source>
      <translation>分叉、复制、克隆</translation>
    </message>
    <message>
      <source>from a checkpoint</source>
      <translation>来自检查点</translation>
    </message>
    <message>
      <source>from this day on, as YYYY-MM-DD</source>
      <translation>从这一天起，格式为 YYYY-MM-DD</translation>
    </message>
    <message>
      <source>gh failed: {reason}</source>
      <translation>gh 失败：{reason}</translation>
    </message>
    <message>
      <source>gh is signed out. To sign in, run: gh auth login</source>
      <translation>gh 未登录。请运行：gh auth login</translation>
    </message>
    <message>
      <source>git ignores it, and a running program may be writing to it</source>
      <translation>git 忽略此文件，且可能有程序正在写入</translation>
    </message>
    <message>
      <source>git moved this submodule, so move it back with git mv</source>
      <translation>此子模块由 git 移动，请用 git mv 移回</translation>
    </message>
    <message>
      <source>git, check in</source>
      <translation>git、签入</translation>
    </message>
    <message>
      <source>goes with your next prompt</source>
      <translation>随你的下一条提示发送</translation>
    </message>
    <message>
      <source>hide</source>
      <translation>隐藏</translation>
    </message>
    <message>
      <source>hotkeys, key bindings, help</source>
      <translation>快捷键、热键、帮助</translation>
    </message>
    <message>
      <source>ignored by git</source>
      <translation>被 git 忽略</translation>
    </message>
    <message>
      <source>include changes that may be someone else's</source>
      <translation>包含可能属于他人的改动</translation>
    </message>
    <message>
      <source>information, details, status</source>
      <translation>信息、详情、状态</translation>
    </message>
    <message>
      <source>it holds your “Always allow” rules</source>
      <translation>其中保存着你的“始终允许”规则</translation>
    </message>
    <message>
      <source>it is a repository of its own</source>
      <translation>它是一个独立的仓库</translation>
    </message>
    <message>
      <source>it is in the middle of a merge</source>
      <translation>它正在合并中</translation>
    </message>
    <message>
      <source>it was deleted since</source>
      <translation>它之后被删除了</translation>
    </message>
    <message>
      <source>it was edited since</source>
      <translation>它之后被编辑过</translation>
    </message>
    <message>
      <source>it was edited since, and is too large to merge</source>
      <translation>之后被编辑过，且文件太大无法合并</translation>
    </message>
    <message>
      <source>it was edited since, in the same place</source>
      <translation>它之后在同一处被编辑过</translation>
    </message>
    <message>
      <source>it was here before the worktree, which deleted its copy</source>
      <translation>它在创建工作树之前就已存在，而工作树删除了自己的副本</translation>
    </message>
    <message>
      <source>it was moved here, and may be the only copy</source>
      <translation>它是被移到这里的，可能是唯一的副本</translation>
    </message>
    <message>
      <source>its check failed</source>
      <translation>检查未通过</translation>
    </message>
    <message>
      <source>its check passed</source>
      <translation>检查已通过</translation>
    </message>
    <message>
      <source>its saved copy is damaged</source>
      <translation>保存的副本已损坏</translation>
    </message>
    <message>
      <source>judge each agent’s attempt with this shell command</source>
      <translation>用此 shell 命令评判每个智能体的尝试</translation>
    </message>
    <message>
      <source>keep turns 1 to N of it; default: all</source>
      <translation>保留第 1 到 N 轮；默认：全部</translation>
    </message>
    <message>
      <source>leave files in conflict, and do the rest</source>
      <translation>跳过有冲突的文件，处理其余文件</translation>
    </message>
    <message>
      <source>left</source>
      <translation>保留</translation>
    </message>
    <message>
      <source>light mode, day, appearance</source>
      <translation>浅色模式、日间、亮色、外观</translation>
    </message>
    <message>
      <source>list the files that could not be read instead</source>
      <translation>改为列出无法读取的文件</translation>
    </message>
    <message>
      <source>load, import, transcript</source>
      <translation>加载、导入、记录</translation>
    </message>
    <message>
      <source>marks a turn from your own terminal</source>
      <translation>表示来自你自己终端的轮次</translation>
    </message>
    <message>
      <source>may not be the agent’s change</source>
      <translation>可能不是智能体的改动</translation>
    </message>
    <message>
      <source>merge</source>
      <translation>合并</translation>
    </message>
    <message>
      <source>merge conflict</source>
      <translation>合并冲突</translation>
    </message>
    <message>
      <source>merge, apply, keep</source>
      <translation>合并、应用、保留</translation>
    </message>
    <message>
      <source>move</source>
      <translation>移动</translation>
    </message>
    <message>
      <source>needs approval</source>
      <translation>需要批准</translation>
    </message>
    <message>
      <source>new</source>
      <translation>新文件</translation>
    </message>
    <message>
      <source>no checkpoint</source>
      <translation>没有检查点</translation>
    </message>
    <message>
      <source>no checkpoint covers it</source>
      <translation>没有检查点覆盖它</translation>
    </message>
    <message>
      <source>no command was running, so this may be your change</source>
      <translation>当时没有命令在运行，所以这可能是你的更改</translation>
    </message>
    <message>
      <source>no findings</source>
      <translation>没有发现问题</translation>
    </message>
    <message>
      <source>no price</source>
      <translation>无价格</translation>
    </message>
    <message>
      <source>no result</source>
      <translation>无结果</translation>
    </message>
    <message>
      <source>offline</source>
      <translation>离线</translation>
    </message>
    <message>
      <source>only say what would be done</source>
      <translation>只说明将会做什么</translation>
    </message>
    <message>
      <source>only this agent’s chats</source>
      <translation>仅限此智能体的对话</translation>
    </message>
    <message>
      <source>only this agent’s turns</source>
      <translation>仅此智能体的轮次</translation>
    </message>
    <message>
      <source>only this project’s chats</source>
      <translation>仅限此项目的对话</translation>
    </message>
    <message>
      <source>only what changed a path that holds this</source>
      <translation>仅更改了包含此文本的路径的条目</translation>
    </message>
    <message>
      <source>outdated</source>
      <translation>已过时</translation>
    </message>
    <message>
      <source>part of this database has no checkpoint</source>
      <translation>此数据库的一部分没有检查点</translation>
    </message>
    <message>
      <source>passed</source>
      <translation>通过</translation>
    </message>
    <message>
      <source>permissions, approvals, plan mode</source>
      <translation>权限、审批、计划模式</translation>
    </message>
    <message>
      <source>pi gave no reason.</source>
      <translation>pi 未说明原因。</translation>
    </message>
    <message>
      <source>port {port} to {address}</source>
      <translation>端口 {port} 到 {address}</translation>
    </message>
    <message>
      <source>preferences, options, configure, install, API key</source>
      <translation>偏好、选项、配置、安装、API 密钥</translation>
    </message>
    <message>
      <source>print a JSON list</source>
      <translation>输出 JSON 列表</translation>
    </message>
    <message>
      <source>print a JSON object</source>
      <translation>输出 JSON 对象</translation>
    </message>
    <message>
      <source>print a patch that `git apply` takes</source>
      <translation>打印可供 `git apply` 使用的补丁</translation>
    </message>
    <message>
      <source>print at most this many</source>
      <translation>最多输出这么多条</translation>
    </message>
    <message>
      <source>print at most this many chats</source>
      <translation>最多输出这么多个对话</translation>
    </message>
    <message>
      <source>read its reply</source>
      <translation>查看其回复</translation>
    </message>
    <message>
      <source>reapply, bring back</source>
      <translation>重新应用、找回</translation>
    </message>
    <message>
      <source>reasoning, thoughts</source>
      <translation>推理、想法</translation>
    </message>
    <message>
      <source>regenerate, rerun, retry</source>
      <translation>重新生成、重新运行、重试</translation>
    </message>
    <message>
      <source>rejected</source>
      <translation>已拒绝</translation>
    </message>
    <message>
      <source>remove, erase, trash</source>
      <translation>移除、清除</translation>
    </message>
    <message>
      <source>renamed from {path}</source>
      <translation>由 {path} 重命名</translation>
    </message>
    <message>
      <source>require_escalated needs a justification.</source>
      <translation>require_escalated 需要说明理由。</translation>
    </message>
    <message>
      <source>restore</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>resume, recent, history, switch chat, find everywhere</source>
      <translation>继续、最近、历史、切换对话、全局查找</translation>
    </message>
    <message>
      <source>revert, roll back, restore</source>
      <translation>还原、回滚、恢复</translation>
    </message>
    <message>
      <source>review</source>
      <translation>审查</translation>
    </message>
    <message>
      <source>rewind, go back, checkpoint</source>
      <translation>回退、返回、检查点</translation>
    </message>
    <message>
      <source>running</source>
      <translation>运行中</translation>
    </message>
    <message>
      <source>runs tools without asking</source>
      <translation>运行工具时不询问</translation>
    </message>
    <message>
      <source>save, share, print, download, PDF, HTML, Markdown</source>
      <translation>保存、分享、打印、下载、PDF、HTML、Markdown</translation>
    </message>
    <message>
      <source>scheduled</source>
      <translation>已安排</translation>
    </message>
    <message>
      <source>search this chat</source>
      <translation>搜索此对话</translation>
    </message>
    <message>
      <source>send the provider's key variable; default: only to the provider's own server</source>
      <translation>发送提供商的密钥变量；默认：只发送给提供商自己的服务器</translation>
    </message>
    <message>
      <source>shell, console, command line</source>
      <translation>shell、控制台、命令行</translation>
    </message>
    <message>
      <source>show a Loop server's newest chat</source>
      <translation>显示 Loop 服务器上最新的对话</translation>
    </message>
    <message>
      <source>show a sample conversation</source>
      <translation>显示示例对话</translation>
    </message>
    <message>
      <source>show this help message and exit</source>
      <translation>显示此帮助并退出</translation>
    </message>
    <message>
      <source>someone else’s edit to it may be undone too</source>
      <translation>别人对它的修改也可能被一并撤销</translation>
    </message>
    <message>
      <source>ssh could not be prepared: {reason}.</source>
      <translation>无法准备 ssh：{reason}。</translation>
    </message>
    <message>
      <source>start a chat with the built-in agent</source>
      <translation>与内置智能体开始对话</translation>
    </message>
    <message>
      <source>start a chat with this ACP agent</source>
      <translation>与此 ACP 智能体开始对话</translation>
    </message>
    <message>
      <source>start, create, conversation, session, thread</source>
      <translation>开始、创建、聊天、会话</translation>
    </message>
    <message>
      <source>steer, send now</source>
      <translation>引导、立即发送</translation>
    </message>
    <message>
      <source>stop every chat</source>
      <translation>停止所有对话</translation>
    </message>
    <message>
      <source>stop trusting it</source>
      <translation>不再信任它</translation>
    </message>
    <message>
      <source>stopped</source>
      <translation>已停止</translation>
    </message>
    <message>
      <source>succeeded</source>
      <translation>成功</translation>
    </message>
    <message>
      <source>switch agent, handoff, transfer</source>
      <translation>切换智能体、交接、转交</translation>
    </message>
    <message>
      <source>switch model, effort, reasoning</source>
      <translation>切换模型、推理强度</translation>
    </message>
    <message>
      <source>task, script, dev server, build</source>
      <translation>任务、脚本、开发服务器、构建</translation>
    </message>
    <message>
      <source>the agent may still have been waiting for permission, so this may be your change</source>
      <translation>智能体当时可能仍在等待许可，所以这可能是你的更改</translation>
    </message>
    <message>
      <source>the agent ran no command, so this may be your change</source>
      <translation>智能体没有运行任何命令，所以这可能是你的更改</translation>
    </message>
    <message>
      <source>the changes before {time}</source>
      <translation>{time} 之前的更改</translation>
    </message>
    <message>
      <source>the main checkout has other changes there</source>
      <translation>主工作区在该处有其他改动</translation>
    </message>
    <message>
      <source>the new chat's first prompt</source>
      <translation>新对话的第一条提示</translation>
    </message>
    <message>
      <source>the prompt</source>
      <translation>提示</translation>
    </message>
    <message>
      <source>the to-do list</source>
      <translation>待办清单</translation>
    </message>
    <message>
      <source>the worktree’s file still has conflict markers</source>
      <translation>工作树中的文件仍有冲突标记</translation>
    </message>
    <message>
      <source>thinking</source>
      <translation>正在思考</translation>
    </message>
    <message>
      <source>title, name</source>
      <translation>标题、名称、改名</translation>
    </message>
    <message>
      <source>top, beginning</source>
      <translation>顶部、开头</translation>
    </message>
    <message>
      <source>undo even if an agent seems to be working there in a terminal</source>
      <translation>即使终端中似乎有智能体正在该处工作，也执行撤销</translation>
    </message>
    <message>
      <source>undone</source>
      <translation>已撤销</translation>
    </message>
    <message>
      <source>unread</source>
      <translation>未读</translation>
    </message>
    <message>
      <source>up to and including this day</source>
      <translation>截至这一天（含当天）</translation>
    </message>
    <message>
      <source>upload, image, picture, screenshot</source>
      <translation>上传、图片、截图</translation>
    </message>
    <message>
      <source>wait for the turn to end, and print the reply</source>
      <translation>等待本轮结束，并输出回复</translation>
    </message>
    <message>
      <source>waiting</source>
      <translation>等待中</translation>
    </message>
    <message>
      <source>waiting for the usage limit</source>
      <translation>等待用量限额重置</translation>
    </message>
    <message>
      <source>waiting in your terminal</source>
      <translation>正在你的终端中等待</translation>
    </message>
    <message>
      <source>words that must all be in one message, taken literally</source>
      <translation>须同时出现在一条消息中的词，按字面匹配</translation>
    </message>
    <message>
      <source>work in a new worktree of the project</source>
      <translation>在项目的新工作树中工作</translation>
    </message>
    <message>
      <source>work on this machine: a saved one, or a destination of ssh’s</source>
      <translation>在这台机器上工作：已保存的机器，或 ssh 的目标</translation>
    </message>
    <message>
      <source>working</source>
      <translation>正在工作</translation>
    </message>
    <message>
      <source>writing</source>
      <translation>正在撰写</translation>
    </message>
    <message>
      <source>your edits before {time}</source>
      <translation>你在 {time} 之前的编辑</translation>
    </message>
    <message>
      <source>zoom in, bigger font</source>
      <translation>放大、加大字体</translation>
    </message>
    <message>
      <source>zoom out, smaller font</source>
      <translation>缩小、减小字体</translation>
    </message>
    <message>
      <source>{advice} The server said: {said}</source>
      <translation>{advice}服务器的答复：{said}</translation>
    </message>
    <message>
      <source>{agent} (not installed)</source>
      <translation>{agent}（未安装）</translation>
    </message>
    <message>
      <source>{agent} (original)</source>
      <translation>{agent}（原始）</translation>
    </message>
    <message>
      <source>{agent} cannot take a prompt during a turn.</source>
      <translation>{agent} 无法在一轮进行中接收提示。</translation>
    </message>
    <message>
      <source>{agent} cannot work here until you trust this folder.</source>
      <translation>在你信任此文件夹之前，{agent} 无法在此工作。</translation>
    </message>
    <message>
      <source>{agent} cannot work here, because you have not trusted this folder. The built-in agent can: it runs none of the folder’s files.</source>
      <translation>你没有信任此文件夹，因此 {agent} 无法在这里工作。内置智能体可以：它不会运行此文件夹中的任何文件。</translation>
    </message>
    <message>
      <source>{agent} closed its connection.</source>
      <translation>{agent} 关闭了连接。</translation>
    </message>
    <message>
      <source>{agent} continues from here in another chat</source>
      <translation>{agent} 在另一个对话中从这里继续</translation>
    </message>
    <message>
      <source>{agent} could not copy its session, so it gets a summary of the chat instead. It said: {reason}</source>
      <translation>{agent} 无法复制其会话，因此改为获得对话摘要。它的说明：{reason}</translation>
    </message>
    <message>
      <source>{agent} could not finish</source>
      <translation>{agent} 未能完成</translation>
    </message>
    <message>
      <source>{agent} could not reopen this session: {reason}
If Retry cannot either, it starts a new one.</source>
      <translation>{agent} 无法重新打开此会话：{reason}
如果重试仍不成功，将开始新会话。</translation>
    </message>
    <message>
      <source>{agent} could not start a session: {reason}</source>
      <translation>{agent} 无法开始会话：{reason}</translation>
    </message>
    <message>
      <source>{agent} did not answer when it was started. Does it speak ACP?</source>
      <translation>{agent} 启动后没有响应。它支持 ACP 吗？</translation>
    </message>
    <message>
      <source>{agent} does not accept images.</source>
      <translation>{agent} 不接受图片。</translation>
    </message>
    <message>
      <source>{agent} does not support MCP servers over {transport}.</source>
      <translation>{agent} 不支持通过 {transport} 连接的 MCP 服务器。</translation>
    </message>
    <message>
      <source>{agent} exited with status {code}.</source>
      <translation>{agent} 已退出，状态码为 {code}。</translation>
    </message>
    <message>
      <source>{agent} gave no answer.</source>
      <translation>{agent} 没有给出回答。</translation>
    </message>
    <message>
      <source>{agent} gets a summary of the chat up to that point.</source>
      <translation>{agent} 会获得到那里为止的对话摘要。</translation>
    </message>
    <message>
      <source>{agent} gets a summary of the chat, with secrets masked. No files are copied.</source>
      <translation>{agent} 会收到聊天摘要，其中的机密已遮盖。不会复制任何文件。</translation>
    </message>
    <message>
      <source>{agent} has a question for you</source>
      <translation>{agent} 有问题要问你</translation>
    </message>
    <message>
      <source>{agent} has finished</source>
      <translation>{agent} 已完成</translation>
    </message>
    <message>
      <source>{agent} has no mode called {name}. It has: {names}.</source>
      <translation>{agent} 没有名为 {name} 的模式。可用模式：{names}。</translation>
    </message>
    <message>
      <source>{agent} has no modes to choose from.</source>
      <translation>{agent} 没有可选的模式。</translation>
    </message>
    <message>
      <source>{agent} has stopped responding. You can wait, stop it, or retry.</source>
      <translation>{agent} 没有响应。你可以等待、停止或重试。</translation>
    </message>
    <message>
      <source>{agent} is not installed. Install it in Settings, under Agents, or with: {command}</source>
      <translation>{agent} 未安装。请在“设置”的“智能体”中安装，或运行：{command}</translation>
    </message>
    <message>
      <source>{agent} is not installed. You can install it in Settings, under Agents.</source>
      <translation>{agent} 未安装。你可以在“设置”的“智能体”中安装。</translation>
    </message>
    <message>
      <source>{agent} is not running.</source>
      <translation>{agent} 未在运行。</translation>
    </message>
    <message>
      <source>{agent} is reviewing…</source>
      <translation>{agent} 正在审查…</translation>
    </message>
    <message>
      <source>{agent} is still reviewing.</source>
      <translation>{agent} 仍在审查。</translation>
    </message>
    <message>
      <source>{agent} is waiting for your approval</source>
      <translation>{agent} 正在等待你的审批</translation>
    </message>
    <message>
      <source>{agent} is waiting in your terminal</source>
      <translation>{agent} 正在你的终端中等待</translation>
    </message>
    <message>
      <source>{agent} is working on “{title}”.</source>
      <translation>{agent} 正在处理“{title}”。</translation>
    </message>
    <message>
      <source>{agent} needs you to sign in.</source>
      <translation>{agent} 需要你登录。</translation>
    </message>
    <message>
      <source>{agent} remembers the chat up to that point. If that fails, it gets a summary instead.</source>
      <translation>{agent} 会记得到那里为止的对话。如果失败，则改为获得摘要。</translation>
    </message>
    <message>
      <source>{agent} reviewed the branch</source>
      <translation>{agent} 审查了此分支</translation>
    </message>
    <message>
      <source>{agent} reviewed the changes</source>
      <translation>{agent} 审查了这些更改</translation>
    </message>
    <message>
      <source>{agent} reviewed the turn</source>
      <translation>{agent} 审查了这一轮</translation>
    </message>
    <message>
      <source>{agent} said: {words}</source>
      <translation>{agent} 说：{words}</translation>
    </message>
    <message>
      <source>{agent} seems to be working in this folder now. An undo may spoil its work.</source>
      <translation>{agent} 似乎正在此文件夹中工作。撤销可能会破坏它的工作。</translation>
    </message>
    <message>
      <source>{agent} seems to be working in this folder now. Wait for it to finish, or pass --force.</source>
      <translation>{agent} 似乎正在此文件夹中工作。请等它完成，或加上 --force。</translation>
    </message>
    <message>
      <source>{agent} speaks another version of ACP than version 1.</source>
      <translation>{agent} 使用的 ACP 版本不是第 1 版。</translation>
    </message>
    <message>
      <source>{agent} starts with no earlier messages.</source>
      <translation>{agent} 将从空白对话开始。</translation>
    </message>
    <message>
      <source>{agent} was ended by signal {number}.</source>
      <translation>{agent} 被信号 {number} 终止。</translation>
    </message>
    <message>
      <source>{agent} wrote something that is not the Agent Client Protocol.</source>
      <translation>{agent} 输出了不属于 Agent Client Protocol 的内容。</translation>
    </message>
    <message>
      <source>{agent}, as in this chat</source>
      <translation>{agent}，与此对话相同</translation>
    </message>
    <message>
      <source>{agent}: hooks are off.</source>
      <translation>{agent}：钩子已关闭。</translation>
    </message>
    <message>
      <source>{agent}: hooks are on.</source>
      <translation>{agent}：钩子已开启。</translation>
    </message>
    <message>
      <source>{agent}’s changes</source>
      <translation>{agent} 的更改</translation>
    </message>
    <message>
      <source>{agent}’s turn at {time}</source>
      <translation>{agent} 在 {time} 的轮次</translation>
    </message>
    <message>
      <source>{ahead} ahead of {destination} and {behind} behind, when last fetched</source>
      <translation>截至上次获取，领先 {destination} {ahead} 个提交，落后 {behind} 个</translation>
    </message>
    <message>
      <source>{base} conflicts with this work</source>
      <translation>{base} 与这些修改有冲突</translation>
    </message>
    <message>
      <source>{branch} (worktree)</source>
      <translation>{branch}（工作树）</translation>
    </message>
    <message>
      <source>{branch} against {base}, with what is not committed yet.</source>
      <translation>{branch} 相对于 {base}，包括尚未提交的内容。</translation>
    </message>
    <message>
      <source>{branch} could not be fetched. {reason}</source>
      <translation>无法获取 {branch}。{reason}</translation>
    </message>
    <message>
      <source>{branch} has no base branch to be compared with.</source>
      <translation>{branch} 没有可供比较的基础分支。</translation>
    </message>
    <message>
      <source>{branch} has no commits of its own. Commit first.</source>
      <translation>{branch} 还没有自己的提交。请先提交。</translation>
    </message>
    <message>
      <source>{cause} Trying again in {seconds} s…</source>
      <translation>{cause}将在 {seconds} 秒后重试…</translation>
    </message>
    <message>
      <source>{cause} You are seeing the last version that could be read.</source>
      <translation>{cause} 现在显示的是最后一次能读取的版本。</translation>
    </message>
    <message>
      <source>{choice} (recommended)</source>
      <translation>{choice}（推荐）</translation>
    </message>
    <message>
      <source>{cost} at list prices</source>
      <translation>按标价 {cost}</translation>
    </message>
    <message>
      <source>{cost} recorded</source>
      <translation>已记录 {cost}</translation>
    </message>
    <message numerus="yes">
      <source>{cost}, without {n} requests that have no price</source>
      <translation>
        <numerusform>{cost}，不含 {n} 个没有价格的请求</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{cost}, without {n} requests that have no recorded cost</source>
      <translation>
        <numerusform>{cost}，不含 {n} 个未记录费用的请求</numerusform>
      </translation>
    </message>
    <message>
      <source>{count} as the agent recorded them</source>
      <translation>{count}（按智能体的记录）</translation>
    </message>
    <message>
      <source>{count} as the agent recorded them, with its sub-agents</source>
      <translation>{count}（按智能体的记录，含子智能体）</translation>
    </message>
    <message>
      <source>{count} more did not fit.</source>
      <translation>另有 {count} 项未能放入。</translation>
    </message>
    <message>
      <source>{count} tokens</source>
      <translation>{count} 个 token</translation>
    </message>
    <message>
      <source>{count}, paused</source>
      <translation>{count}，已暂停</translation>
    </message>
    <message>
      <source>{count}, waiting for {machine}</source>
      <translation>{count}，正在等待 {machine}</translation>
    </message>
    <message>
      <source>{count}. Some chats are still being indexed.</source>
      <translation>{count}。部分对话仍在建立索引。</translation>
    </message>
    <message>
      <source>{day}, {time}</source>
      <translation>{day} {time}</translation>
    </message>
    <message>
      <source>{destination} has changed since you last fetched it, so it was not overwritten. Fetch, and look at what is new.</source>
      <translation>{destination} 在你上次获取之后有变化，因此未被覆盖。请先获取并查看新内容。</translation>
    </message>
    <message>
      <source>{destination} has commits that your branch lacks. Bring them in with “git pull --rebase”, or ask the agent to, and push again. Force the push only if you rewrote those commits yourself.</source>
      <translation>{destination} 含有你的分支没有的提交。请用“git pull --rebase”引入它们（或让智能体来做），然后再次推送。仅当这些提交是你自己改写的，才应强制推送。</translation>
    </message>
    <message>
      <source>{done} (not finished)</source>
      <translation>{done}（未完成）</translation>
    </message>
    <message>
      <source>{done} of {total} done</source>
      <translation>已完成 {done}/{total}</translation>
    </message>
    <message>
      <source>{done}, but {trouble}</source>
      <translation>{done}；{trouble}</translation>
    </message>
    <message>
      <source>{first} and {last}</source>
      <translation>{first}、{last}</translation>
    </message>
    <message>
      <source>{folder} is not trusted, and these would run: {files}. To agree, run: loop-desktop trust</source>
      <translation>{folder} 未被信任，以下内容将会运行：{files}。如果同意，请运行：loop-desktop trust</translation>
    </message>
    <message>
      <source>{host} cannot be reached. You may be offline.</source>
      <translation>无法连接到 {host}。你可能已离线。</translation>
    </message>
    <message>
      <source>{host} is not a GitHub that gh is signed in to, so pull requests are not shown.</source>
      <translation>{host} 不是 gh 已登录的 GitHub，因此不显示拉取请求。</translation>
    </message>
    <message>
      <source>{key} is used by “{command}”. Press it again to move it here.</source>
      <translation>{key} 已用于“{command}”。再按一次即可改用于此处。</translation>
    </message>
    <message>
      <source>{key} must be a list of names.</source>
      <translation>{key} 必须是名称列表。</translation>
    </message>
    <message>
      <source>{key} now runs “{command}”</source>
      <translation>{key} 现在执行“{command}”</translation>
    </message>
    <message>
      <source>{key}+click to open</source>
      <translation>{key}+单击以打开</translation>
    </message>
    <message>
      <source>{kind}: {words}</source>
      <translation>{kind}：{words}</translation>
    </message>
    <message>
      <source>{limit} almost reached</source>
      <translation>即将达到{limit}</translation>
    </message>
    <message>
      <source>{limit} reached</source>
      <translation>已达到{limit}</translation>
    </message>
    <message>
      <source>{limit} · resets {when}</source>
      <translation>{limit} · {when} 重置</translation>
    </message>
    <message>
      <source>{limit}: {n}% used</source>
      <translation>{limit}：已用 {n}%</translation>
    </message>
    <message>
      <source>{link} is a link to the real folder, which the check might read or change.</source>
      <translation>{link} 是指向真实文件夹的链接，检查可能会读取或更改它。</translation>
    </message>
    <message>
      <source>{machine} is offline. Git is stopped when it is back, unless it has finished by then.</source>
      <translation>{machine} 已离线。恢复连接后将停止 Git，除非届时它已完成。</translation>
    </message>
    <message>
      <source>{machine} is offline. {cause}</source>
      <translation>{machine} 已离线。{cause}</translation>
    </message>
    <message>
      <source>{masked} --keep-secrets keeps them.</source>
      <translation>{masked}使用 --keep-secrets 可保留它们。</translation>
    </message>
    <message>
      <source>{mask} stands for a secret in that file, which this would overwrite. Use edit, and leave the secret out of oldText and newText.</source>
      <translation>{mask} 代表该文件中的一个机密，此操作会覆盖它。请使用 edit，并且不要在 oldText 和 newText 中包含该机密。</translation>
    </message>
    <message>
      <source>{model} does not accept this effort level, so it uses its default.</source>
      <translation>{model} 不接受此推理强度，因此使用其默认值。</translation>
    </message>
    <message>
      <source>{model} refused the tool {tool}, so it is left out.</source>
      <translation>{model} 拒绝了工具 {tool}，因此不再提供它。</translation>
    </message>
    <message>
      <source>{model} takes only text.</source>
      <translation>{model} 只接受文本。</translation>
    </message>
    <message>
      <source>{names} and {count} more</source>
      <translation>{names} 等另外 {count} 个</translation>
    </message>
    <message>
      <source>{name} cannot be used: {reason}</source>
      <translation>无法使用 {name}：{reason}</translation>
    </message>
    <message>
      <source>{name} does not exist, as a file or as the id of a chat.</source>
      <translation>{name} 不存在：既不是文件，也不是对话的 id。</translation>
    </message>
    <message>
      <source>{name} has no command.</source>
      <translation>{name} 没有命令。</translation>
    </message>
    <message>
      <source>{name} is empty.</source>
      <translation>{name} 是空的。</translation>
    </message>
    <message>
      <source>{name} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image.</source>
      <translation>{name} 既不是 UTF-8 文本，也不是 PNG、JPEG、GIF 或 WebP 图片。</translation>
    </message>
    <message>
      <source>{name} is not a file.</source>
      <translation>{name} 不是文件。</translation>
    </message>
    <message>
      <source>{name} is too large: a text file may be up to {n} MiB.</source>
      <translation>{name} 太大：文本文件最大为 {n} MiB。</translation>
    </message>
    <message>
      <source>{name} is too large: an image may be up to {n} MiB.</source>
      <translation>{name} 太大：图片最大为 {n} MiB。</translation>
    </message>
    <message>
      <source>{name} takes no --host.</source>
      <translation>{name} 不接受 --host。</translation>
    </message>
    <message>
      <source>{name} was not saved. {reason}</source>
      <translation>{name} 未保存。{reason}</translation>
    </message>
    <message>
      <source>{number} of {count}</source>
      <translation>{number} / {count}</translation>
    </message>
    <message>
      <source>{number} of {total}</source>
      <translation>{number} / {total}</translation>
    </message>
    <message numerus="yes">
      <source>{n} attempts</source>
      <translation>
        <numerusform>{n} 个尝试</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} attempts from an earlier turn</source>
      <translation>
        <numerusform>基于较早一轮的 {n} 个尝试</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} attempts from {branch}</source>
      <translation>
        <numerusform>基于 {branch} 的 {n} 个尝试</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} background jobs</source>
      <translation>
        <numerusform>{n} 个后台任务</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} background jobs will be ended.</source>
      <translation>
        <numerusform>{n} 个后台任务将被结束。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} branches</source>
      <translation>
        <numerusform>{n} 个分支</numerusform>
      </translation>
    </message>
    <message>
      <source>{n} characters are left out</source>
      <translation>已省略 {n} 个字符</translation>
    </message>
    <message numerus="yes">
      <source>{n} chats</source>
      <translation>
        <numerusform>{n} 个对话</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} chats are still working</source>
      <translation>
        <numerusform>{n} 个对话仍在工作</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} chats are still working there. Stop them first.</source>
      <translation>
        <numerusform>那里还有 {n} 个聊天在工作。请先停止它们。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} chats are waiting for a usage limit to reset</source>
      <translation>
        <numerusform>{n} 个对话正在等待用量限制重置</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} chats are waiting for you</source>
      <translation>
        <numerusform>{n} 个对话正在等你</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} chats keep running on their server, with nobody to answer their approvals.</source>
      <translation>
        <numerusform>{n} 个对话会继续在其服务器上运行，但无人回应它们的批准请求。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} checks failed</source>
      <translation>
        <numerusform>{n} 项检查失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} checks running</source>
      <translation>
        <numerusform>{n} 项检查进行中</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} commands failed</source>
      <translation>
        <numerusform>{n} 条命令失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} comments</source>
      <translation>
        <numerusform>{n} 条评论</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} comments on {file}</source>
      <translation>
        <numerusform>{file} 上的 {n} 条评论</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} commits are only on that branch</source>
      <translation>
        <numerusform>有 {n} 个提交只在该分支上</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} commits behind {destination}</source>
      <translation>
        <numerusform>落后 {destination} {n} 个提交</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} commits came from {base}.</source>
      <translation>
        <numerusform>已从 {base} 合入 {n} 个提交。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} commits that are only there are lost.</source>
      <translation>
        <numerusform>仅存在于那里的 {n} 个提交将丢失。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} damaged lines of history were left out.</source>
      <translation>
        <numerusform>已略过 {n} 行损坏的历史记录。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} days</source>
      <translation>
        <numerusform>{n} 天</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} drafts could not be saved and will be lost. Cancel to copy them somewhere safe.</source>
      <translation>
        <numerusform>有 {n} 份草稿无法保存，将会丢失。请取消，并把它们复制到安全的地方。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} earlier checkpoints were not tried, so this may not be its first failure.</source>
      <translation>
        <numerusform>有 {n} 个更早的检查点未尝试，所以这可能不是第一次失败。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} edits failed</source>
      <translation>
        <numerusform>{n} 次编辑失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} fields</source>
      <translation>
        <numerusform>{n} 个字段</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files</source>
      <translation>
        <numerusform>{n} 个文件</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files are not committed</source>
      <translation>
        <numerusform>{n} 个文件未提交</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files are now in {path}, uncommitted</source>
      <translation>
        <numerusform>{n} 个文件现已在 {path} 中，尚未提交</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files changed</source>
      <translation>
        <numerusform>改动了 {n} 个文件</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files changed while {agent} was only to read</source>
      <translation>
        <numerusform>{agent} 本应只读，但期间有 {n} 个文件被更改</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} files restored</source>
      <translation>
        <numerusform>已还原 {n} 个文件</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} findings</source>
      <translation>
        <numerusform>{n} 项发现</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} findings from {agent}</source>
      <translation>
        <numerusform>来自 {agent} 的 {n} 项发现</numerusform>
      </translation>
    </message>
    <message>
      <source>{n} h</source>
      <translation>{n} 小时</translation>
    </message>
    <message numerus="yes">
      <source>{n} items</source>
      <translation>
        <numerusform>{n} 项</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} messages</source>
      <translation>
        <numerusform>{n} 条消息</numerusform>
      </translation>
    </message>
    <message>
      <source>{n} min</source>
      <translation>{n} 分钟</translation>
    </message>
    <message numerus="yes">
      <source>{n} more files, in {folders}</source>
      <translation>
        <numerusform>另有 {n} 个文件，位于 {folders}</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} more lines</source>
      <translation>
        <numerusform>还有 {n} 行</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} more requests are waiting</source>
      <translation>
        <numerusform>还有 {n} 个请求在等待</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} others failed</source>
      <translation>
        <numerusform>另有 {n} 次失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} pages</source>
      <translation>
        <numerusform>{n} 页</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} ports</source>
      <translation>
        <numerusform>{n} 个端口</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} programs are still running</source>
      <translation>
        <numerusform>{n} 个程序仍在运行</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} prompts</source>
      <translation>
        <numerusform>{n} 条提示</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} prompts queued</source>
      <translation>
        <numerusform>{n} 条提示排队中</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} prompts that wait for it move to the draft of a new chat.</source>
      <translation>
        <numerusform>等待发送给它的 {n} 条提示会移到新聊天的草稿中。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} reads failed</source>
      <translation>
        <numerusform>{n} 次读取失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} records in this file could not be read and are not shown.</source>
      <translation>
        <numerusform>此文件中有 {n} 条记录无法读取，未予显示。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} rows</source>
      <translation>
        <numerusform>{n} 行</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} secrets were masked in what the agent is told.</source>
      <translation>
        <numerusform>在告知智能体的内容中遮盖了 {n} 个机密。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} secrets were masked.</source>
      <translation>
        <numerusform>已遮盖 {n} 个机密。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} sub-agents failed</source>
      <translation>
        <numerusform>{n} 个子智能体失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tests failed</source>
      <translation>
        <numerusform>{n} 个测试失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools failed</source>
      <translation>
        <numerusform>{n} 次工具调用失败</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools have no result</source>
      <translation>
        <numerusform>{n} 次工具调用没有结果</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools were rejected</source>
      <translation>
        <numerusform>{n} 次工具调用被拒绝</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools were stopped</source>
      <translation>
        <numerusform>{n} 次工具调用被停止</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} tools: {names}</source>
      <translation>
        <numerusform>{n} 个工具：{names}</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} turns were rewound here</source>
      <translation>
        <numerusform>此处回退了 {n} 轮</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} turns, newest first.</source>
      <translation>
        <numerusform>{n} 轮，最新的在前。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} unchanged lines</source>
      <translation>
        <numerusform>{n} 行未改动</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} uncommitted files are not part of it.</source>
      <translation>
        <numerusform>{n} 个未提交的文件不包含在内。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} unsaved chats will be lost.</source>
      <translation>
        <numerusform>{n} 个未保存的对话将会丢失。</numerusform>
      </translation>
    </message>
    <message numerus="yes">
      <source>{n} worktrees were cleaned up.</source>
      <translation>
        <numerusform>已清理 {n} 个工作树。</numerusform>
      </translation>
    </message>
    <message>
      <source>{n}%</source>
      <translation>{n}%</translation>
    </message>
    <message>
      <source>{n}% read from cache</source>
      <translation>{n}% 读自缓存</translation>
    </message>
    <message>
      <source>{path} cannot be read. {cause}</source>
      <translation>无法读取 {path}。{cause}</translation>
    </message>
    <message>
      <source>{path} cannot be read: {reason}.</source>
      <translation>无法读取 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} cannot be restored: {reason}.</source>
      <translation>无法恢复 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} cannot be written: {reason}.</source>
      <translation>无法写入 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} changed while the approval waited, so nothing was written.</source>
      <translation>{path} 在等待审批期间发生了变化，因此未写入任何内容。</translation>
    </message>
    <message>
      <source>{path} comes from a newer Loop Desktop.</source>
      <translation>{path} 来自更新版本的 Loop Desktop。</translation>
    </message>
    <message>
      <source>{path} could not be copied: {reason}.</source>
      <translation>无法复制 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} could not be deleted: {reason}.</source>
      <translation>无法删除 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} could not be read: {reason}.</source>
      <translation>无法读取 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} could not be restored: {reason}. Nothing is lost.</source>
      <translation>未能恢复 {path}：{reason}。没有丢失任何内容。</translation>
    </message>
    <message>
      <source>{path} could not be used: {reason}.</source>
      <translation>无法使用 {path}：{reason}。</translation>
    </message>
    <message>
      <source>{path} does not exist, and no chat is known to have changed it.</source>
      <translation>{path} 不存在，也没有已知的对话更改过它。</translation>
    </message>
    <message>
      <source>{path} does not exist.</source>
      <translation>{path} 不存在。</translation>
    </message>
    <message>
      <source>{path} has a mistake at line {line}, so it was left alone.</source>
      <translation>{path} 第 {line} 行有错误，因此未作改动。</translation>
    </message>
    <message>
      <source>{path} has a mistake at line {line}. The other settings are in use, but changes will not be saved until you correct it.</source>
      <translation>{path} 第 {line} 行有错误。其余设置仍然有效，但在改正之前，所做的更改不会保存。</translation>
    </message>
    <message>
      <source>{path} has a mistake at line {line}. The servers that can be read are in use, but the list cannot be changed here until you correct it.</source>
      <translation>{path} 第 {line} 行有错误。能读取的服务器仍在使用，但在你改正之前，无法在这里修改列表。</translation>
    </message>
    <message>
      <source>{path} has just changed, so it was left alone. Try again.</source>
      <translation>{path} 刚刚有变动，因此未作处理。请重试。</translation>
    </message>
    <message>
      <source>{path} has too many uncommitted files to copy. Commit them, or list them in .gitignore.</source>
      <translation>{path} 中未提交的文件太多，无法复制。请提交它们，或将其列入 .gitignore。</translation>
    </message>
    <message>
      <source>{path} has work that is not merged, so it was left alone.</source>
      <translation>{path} 有尚未合并的修改，因此未作处理。</translation>
    </message>
    <message>
      <source>{path} holds no such session.</source>
      <translation>{path} 中没有该会话。</translation>
    </message>
    <message>
      <source>{path} is a Loop session of version {version}. Only versions 2 and 3 are supported.</source>
      <translation>{path} 是第 {version} 版的 Loop 会话，仅支持第 2 版和第 3 版。</translation>
    </message>
    <message>
      <source>{path} is a binary file, not a transcript or Markdown.</source>
      <translation>{path} 是二进制文件，不是会话记录或 Markdown。</translation>
    </message>
    <message>
      <source>{path} is a database, but not one of OpenCode's.</source>
      <translation>{path} 是数据库，但不是 OpenCode 的数据库。</translation>
    </message>
    <message>
      <source>{path} is a folder, not a transcript.</source>
      <translation>{path} 是文件夹，不是会话记录。</translation>
    </message>
    <message>
      <source>{path} is a folder. Name one of its files.</source>
      <translation>{path} 是文件夹。请指定其中的一个文件。</translation>
    </message>
    <message>
      <source>{path} is among your credentials or another program's private files.</source>
      <translation>{path} 属于你的凭据或其他程序的私有文件。</translation>
    </message>
    <message>
      <source>{path} is compressed, and damaged.</source>
      <translation>{path} 是压缩文件，且已损坏。</translation>
    </message>
    <message>
      <source>{path} is cut short or damaged: it is not valid JSON.</source>
      <translation>{path} 不完整或已损坏：不是有效的 JSON。</translation>
    </message>
    <message>
      <source>{path} is damaged or cannot be read.</source>
      <translation>{path} 已损坏或无法读取。</translation>
    </message>
    <message>
      <source>{path} is damaged. Repair it or delete it.</source>
      <translation>{path} 已损坏。请修复或删除它。</translation>
    </message>
    <message>
      <source>{path} is damaged: it does not hold the messages that meta.json describes.</source>
      <translation>{path} 已损坏：其中没有 meta.json 所描述的消息。</translation>
    </message>
    <message>
      <source>{path} is empty.</source>
      <translation>{path} 是空的。</translation>
    </message>
    <message>
      <source>{path} is in Loop Desktop's own storage, which tools cannot change.</source>
      <translation>{path} 位于 Loop Desktop 自己的存储中，工具不能更改。</translation>
    </message>
    <message>
      <source>{path} is in an unknown format: not a supported transcript, and not Markdown.</source>
      <translation>{path} 的格式未知：既不是支持的会话记录，也不是 Markdown。</translation>
    </message>
    <message>
      <source>{path} is in the way</source>
      <translation>被 {path} 挡住了</translation>
    </message>
    <message>
      <source>{path} is larger than 32 MiB. Open it in an editor instead.</source>
      <translation>{path} 大于 32 MiB，请改用编辑器打开。</translation>
    </message>
    <message>
      <source>{path} is no longer a worktree.</source>
      <translation>{path} 已不再是工作树。</translation>
    </message>
    <message>
      <source>{path} is no longer trusted.</source>
      <translation>已不再信任 {path}。</translation>
    </message>
    <message>
      <source>{path} is not a folder.</source>
      <translation>{path} 不是文件夹。</translation>
    </message>
    <message>
      <source>{path} is not a folder. A new chat needs a project folder.</source>
      <translation>{path} 不是文件夹。新对话需要项目文件夹。</translation>
    </message>
    <message>
      <source>{path} is not a regular file.</source>
      <translation>{path} 不是普通文件。</translation>
    </message>
    <message>
      <source>{path} is not a text file.</source>
      <translation>{path} 不是文本文件。</translation>
    </message>
    <message>
      <source>{path} is now trusted. You will be asked again if any of this changes:</source>
      <translation>已信任 {path}。以下内容如有变化，会再次询问你：</translation>
    </message>
    <message>
      <source>{path} is on a network share, which is not opened from a chat.</source>
      <translation>{path} 位于网络共享上，不会从对话中打开。</translation>
    </message>
    <message>
      <source>{path} is outside the project.</source>
      <translation>{path} 不在项目内。</translation>
    </message>
    <message>
      <source>{path} is outside this project.</source>
      <translation>{path} 不在此项目中。</translation>
    </message>
    <message>
      <source>{path} is the chat itself. Choose another output file.</source>
      <translation>{path} 就是对话本身。请选择其他输出文件。</translation>
    </message>
    <message>
      <source>{path} links to something outside the project, so the model is not given it.</source>
      <translation>{path} 链接到项目之外，因此不会提供给模型。</translation>
    </message>
    <message>
      <source>{path} may hold secrets, and reading it sends them to the model.</source>
      <translation>{path} 可能含有机密，读取它会把机密发送给模型。</translation>
    </message>
    <message>
      <source>{path} was saved by a newer Loop Desktop.</source>
      <translation>{path} 由更新版本的 Loop Desktop 保存。</translation>
    </message>
    <message>
      <source>{program} could not be started: {reason}.</source>
      <translation>无法启动 {program}：{reason}。</translation>
    </message>
    <message>
      <source>{program} failed:
{output}</source>
      <translation>{program} 失败：
{output}</translation>
    </message>
    <message>
      <source>{program} is a batch file, which cannot safely take these arguments.</source>
      <translation>{program} 是批处理文件，无法安全地接受这些参数。</translation>
    </message>
    <message>
      <source>{program} is still running in it, and will be stopped.</source>
      <translation>{program} 仍在其中运行，将被停止。</translation>
    </message>
    <message>
      <source>{program} is still running in this worktree. Close it first.</source>
      <translation>{program} 仍在此工作树中运行。请先关闭它。</translation>
    </message>
    <message>
      <source>{question} (not answered)</source>
      <translation>{question}（未回答）</translation>
    </message>
    <message>
      <source>{reason} If you send your prompt anyway, its changes cannot be undone.</source>
      <translation>{reason}如果仍然发送，本轮的改动将无法撤销。</translation>
    </message>
    <message>
      <source>{reason} You would not be able to undo this turn. Send your prompt again to continue without a checkpoint.</source>
      <translation>{reason} 你将无法撤销本轮。再次发送提示即可在没有检查点的情况下继续。</translation>
    </message>
    <message>
      <source>{remote} could not be reached. Check your connection and its address, and try again.</source>
      <translation>无法连接到 {remote}。请检查网络连接及其地址后重试。</translation>
    </message>
    <message>
      <source>{remote} is not on GitHub, so pull requests are not shown.</source>
      <translation>{remote} 不在 GitHub 上，因此不显示拉取请求。</translation>
    </message>
    <message>
      <source>{status}. Check the address, and whether it speaks HTTP or SSE.</source>
      <translation>{status}。请检查地址，以及它使用的是 HTTP 还是 SSE。</translation>
    </message>
    <message>
      <source>{status}. Give it a valid token in a header: signing in is not supported.</source>
      <translation>{status}。请在请求头中提供有效的令牌：不支持登录。</translation>
    </message>
    <message>
      <source>{text} is not a date such as 2026-01-31.</source>
      <translation>{text} 不是形如 2026-01-31 的日期。</translation>
    </message>
    <message>
      <source>{tool} for {patterns}, until the agent restarts</source>
      <translation>{tool} 用于 {patterns}，直到智能体重启</translation>
    </message>
    <message>
      <source>{url} answered with status {code}.</source>
      <translation>{url} 返回了状态码 {code}。</translation>
    </message>
    <message>
      <source>{url} could not be fetched: {reason}</source>
      <translation>无法获取 {url}：{reason}</translation>
    </message>
    <message>
      <source>{url} did not accept the key. Enter a valid one in the model's settings, or set {variable}.</source>
      <translation>{url} 不接受该密钥。请在模型设置中输入有效的密钥，或设置 {variable}。</translation>
    </message>
    <message>
      <source>{url} did not accept the key. Enter a valid one in the model's settings. {variable} is sent to this server only if you tick that there, or give --environment-key.</source>
      <translation>{url} 未接受该密钥。请在模型设置中输入有效的密钥。只有在那里勾选，或使用 --environment-key，才会把 {variable} 发送给此服务器。</translation>
    </message>
    <message>
      <source>{url} did not send a list of agents.</source>
      <translation>{url} 没有返回智能体列表。</translation>
    </message>
    <message>
      <source>{url} does not answer like a model server. Check the address; most end in /v1.</source>
      <translation>{url} 的响应不像模型服务器。请检查地址，多数以 /v1 结尾。</translation>
    </message>
    <message>
      <source>{url} has no model {name}. Check the name and the address.</source>
      <translation>{url} 上没有模型 {name}。请检查名称和地址。</translation>
    </message>
    <message>
      <source>{url} is larger than {n} MB.</source>
      <translation>{url} 超过了 {n} MB。</translation>
    </message>
    <message>
      <source>{url} is not a server's address. It should look like {usual}.</source>
      <translation>{url} 不是服务器地址，应形如 {usual}。</translation>
    </message>
    <message>
      <source>{url} is not encrypted, so nothing is fetched from it.</source>
      <translation>{url} 未加密，因此不会从中下载任何内容。</translation>
    </message>
    <message>
      <source>{value} is not a choice for {option}.</source>
      <translation>{value} 不是 {option} 的可选值。</translation>
    </message>
    <message>
      <source>{viewed} of {total} viewed</source>
      <translation>已查看 {viewed} / {total}</translation>
    </message>
    <message>
      <source>{warning}. --worktree gives a chat its own copy.</source>
      <translation>{warning}。--worktree 可以给对话一份自己的副本。</translation>
    </message>
    <message>
      <source>~ is an estimate from list prices. With a subscription, you pay a different amount.</source>
      <translation>~ 表示按标价估算。如果你使用订阅，实际费用会不同。</translation>
    </message>
    <message>
      <source>“{answer}” covers: {scope}</source>
      <translation>“{answer}”涵盖：{scope}</translation>
    </message>
    <message>
      <source>“{command}” is not available in this chat right now.</source>
      <translation>此对话目前无法使用“{command}”。</translation>
    </message>
    <message>
      <source>“{name}” cannot be a branch’s name. Use letters, digits, - and /.</source>
      <translation>“{name}”不能用作分支名称。请使用字母、数字、- 和 /。</translation>
    </message>
    <message>
      <source>“{title}” and its draft will be deleted permanently. The agent keeps its own copy.</source>
      <translation>“{title}”及其草稿将被永久删除。智能体仍保留自己的副本。</translation>
    </message>
  </context>
</TS>
