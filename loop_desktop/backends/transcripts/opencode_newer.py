"""OpenCode 2's messages in the shape of version 1's, which say the same things under other names."""

from typing import Any

from loop_desktop.backends.transcripts.records import mapping, mappings, string

Data = dict[str, Any]


def as_older(message: Data) -> tuple[Data, list[Data]]:
    """Return the info and the parts of a prompt, a reply or a compaction."""
    info: Data = {name: message[name] for name in ("time", "finish", "cost", "tokens") if name in message}
    if message["type"] == "user":
        text = {"type": "text", "text": message.get("text")}
        return info | {"role": "user"}, [text, *map(_file, mappings(message.get("files")))]
    model = mapping(message.get("model"))
    info |= {"role": "assistant", "modelID": model.get("id"), "providerID": model.get("providerID")}
    if error := mapping(message.get("error")):
        name = "MessageAbortedError" if error.get("type") == "aborted" else error.get("type")
        info["error"] = {"name": name, "data": error}
    if message["type"] == "compaction":
        return info | {"summary": True}, [{"type": "text", "text": message.get("summary")}]
    return info, list(map(_part, mappings(message.get("content"))))


def _part(block: Data) -> Data:
    times = mapping(block.get("time"))
    span = {"start": times.get("ran") or times.get("created"), "end": times.get("completed")}
    if block.get("type") != "tool":
        return block | {"time": span}
    state = mapping(block.get("state"))
    details = mapping(state.get("metadata"))
    content = mappings(state.get("content"))
    texts = [string(piece.get("text")) for piece in content if piece.get("type") == "text"]
    if texts and texts[-1] == f"Exited with code {details.get('exit')}":
        texts.pop()
    error = mapping(state.get("error"))
    patches = [string(file.get("patch")) for file in mappings(details.get("files"))]
    older = {
        "output": "\n".join(texts),
        "error": "Tool execution aborted" if error.get("type") == "aborted" else error.get("message"),
        "attachments": [_file(piece) for piece in content if piece.get("type") == "file"],
        "metadata": {"diff": "".join(patches)} | details,
        "time": span,
    }
    return {"type": "tool", "callID": block.get("id"), "tool": block.get("name"), "state": state | older}


def _file(file: Data) -> Data:
    url = file.get("uri")
    if data := string(file.get("data")):
        url = f"data:{file.get('mime')};base64,{data}"
    return {"type": "file", "filename": file.get("name"), "mime": file.get("mime"), "url": url}
