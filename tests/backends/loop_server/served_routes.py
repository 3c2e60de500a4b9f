"""The test server's JSON routes, with the checks that Loop documents, in its order."""

import base64
import re
import uuid
from pathlib import Path

from tests.backends.loop_server.served_session import Refusal, Session, Stopped, content_of, iso, now, require

PRESETS = "read-only", "workspace-write", "danger-full-access"
IMAGE_TYPES = "image/png", "image/jpeg", "image/webp", "image/gif"
TEXT_NAME = r"[^/\\\0-\x1f]*\.(?i:md|txt|py|js|ts|json|csv|log|toml|yaml|html)|[^./\\\0-\x1f]+"


def required(body, name):
    require(isinstance(body.get(name), str) and body[name].strip(), 400, f"invalid_{name}")
    return body[name]


def project_of(server, name):
    require(name in (None, "global") or name in server.projects, 404, "project_not_found")
    return None if name == "global" else name


def session_of(server, name):
    require(name in server.sessions, 404, "session_not_found")
    return server.sessions[name]


def answer(server, method, path, query, read_body):
    """Return a status and its JSON."""
    match method, path:
        case "GET", ["workspaces"]:
            return 200, list(server.projects.values())
        case "POST", ["workspaces"]:
            folder = Path(required(read_body(), "path"))
            require(folder.is_absolute(), 400, "absolute_path_required")
            if not folder.exists():
                raise Refusal(500, "operation_failed", f"ENOENT: no such file or directory, '{folder}'")
            require(folder.is_dir(), 400, "directory_required")
            return 200, server.add_project(folder)
        case "POST", ["workspaces", project, "archive"]:
            body = read_body()
            require(type(body.get("ids")) is list and type(body.get("archived")) is bool, 400, "invalid_archive")
            for session in owned(server, project, body["ids"]):
                session.archived = body["archived"]
            return 204, None
        case "DELETE", ["workspaces", project, "sessions", name]:
            server.sessions.pop(owned(server, project, [name])[0].id).channel.cut()
            return 204, None
        case "GET", ["sessions"]:
            project = None if query.get("scope") == "global" else project_of(server, required(query, "workspaceId"))
            if project and server.projects[project].get("accessible") is False:
                raise Refusal(500, "operation_failed", "ENOENT: no such file or directory")
            wanted = project, query.get("archived") == "true"
            found = [
                s.summary() for s in server.sessions.values() if (s.workspace, s.archived) == wanted and s.messages
            ]
            return 200, sorted(found, key=lambda summary: (summary["updatedAt"], summary["id"]), reverse=True)
        case "POST", ["sessions"]:
            body = read_body()
            project = None if body.get("workspaceId", "") is None else required(body, "workspaceId")
            session = Session(server, project_of(server, project))
            server.sessions[session.id] = session
            return 201, session.snapshot()
        case "GET", ["models"]:
            return 200, server.models
        case "GET", ["settings", "skills"]:
            return 200, {"skills": server.skills, "discovering": False}
        case _, ["sessions", name, *rest]:
            session = session_of(server, name)
            return on_session(session, method, rest, query, read_body) or (200, session.snapshot())
    raise Refusal(404, "not_found")


def owned(server, name, ids):
    project = project_of(server, name)
    sessions = [session_of(server, name) for name in ids]
    require(all(session.workspace == project for session in sessions), 404, "session_not_found")
    for other in server.sessions.values():
        require(
            other.workspace != project or (other.operation == "idle" and not other.pending_save), 409, "project_busy"
        )
    server.lists.publish("sessions.changed", workspaceId=project)
    return sessions


def on_session(session, method, path, query, read_body):
    server = session.server
    match method, path:
        case "GET", []:
            return None
        case "GET", ["history"]:
            require(query.get("streamId") == session.channel.id, 409, "history_changed")
            cursors = [*session.prompt_indexes(), len(session.messages)]
            require(query.get("before") in map(str, cursors), 400, "invalid_history_cursor")
            page = session.window(end := int(query["before"]))
            return 200, page | {
                "streamId": session.channel.id,
                "end": end,
                "messages": session.messages[page["start"] : end],
            }
        case "POST", ["prompt"]:
            return 202, {"runId": prompt(session, read_body())}
        case "POST", ["queue"]:
            change_queue(session, read_body())
            return 200, {"accepted": True}
        case "POST", ["abort"]:
            return session.abort()
        case "POST", ["resume"]:
            require(
                session.operation == "idle" and session.can_resume and not session.pending_save,
                409,
                "resume_unavailable",
            )
            session.start(None)
            return 202, {"accepted": True}
        case "POST", ["compact"]:
            return compact(session)
        case "POST", ["flush"]:
            session.require_idle(saved=False)
            if session.save_fails:
                raise Refusal(500, "operation_failed", "No space left on device")
            session.pending_save = False
        case "PUT", ["model"]:
            body = read_body()
            wanted = required(body, "provider"), required(body, "id")
            session.require_idle()
            model = next((model for model in server.models if (model["provider"], model["id"]) == wanted), None)
            require(model, 500, "operation_failed")
            efforts = ["default", *model.get("efforts", ())]
            require(body.get("effort", "default") in efforts, 400, "invalid_model_effort")
            session.model = model
            session.effort = body.get("effort", session.effort if session.effort in efforts else "default")
        case "PUT", ["permission"]:
            require((preset := read_body().get("preset")) in PRESETS, 400, "invalid_permission_preset")
            session.require_idle()
            session.preset = preset
        case "PUT", ["mode"]:
            require((mode := read_body().get("mode")) in ("execute", "plan"), 400, "invalid_mode")
            session.require_idle()
            session.planning["mode"] = mode
        case "POST", ["execute-plan" | "skip-plan" as verb]:
            plan, body = session.ready_plan(), read_body()
            session.require_idle()
            require(plan and not session.queue and body == {"id": plan["id"], "version": 1}, 409, "plan_not_ready")
            plan["status"] = "accepted" if verb == "execute-plan" else "skipped"
            if verb == "execute-plan":
                session.planning["mode"] = "execute"
                session.start({"content": "Execute the plan", "skills": []})
                return 202, {"accepted": True}
        case "PUT", ["title"]:
            title = required(read_body(), "title")
            session.require_idle()
            session.title = title
        case "PUT", ["pin" | "read" | "unread" as mark]:
            return 200, set_mark(session, mark, read_body())
        case "POST", ["approvals", name]:
            require(
                (decision := read_body().get("decision")) in ("allowed-once", "rejected"),
                400,
                "invalid_approval_decision",
            )
            require(
                session.attended() and name in [r["requestId"] for r in session.approvals], 409, "approval_not_pending"
            )
            session.approvals = []
            session.decisions.append(decision)
        case "POST", ["user-input", name]:
            asked = [q["id"] for r in session.questions if r["requestId"] == name for q in r["questions"]]
            answers = read_body().get("answers", [])
            require(asked and sorted(asked) == sorted(a["questionId"] for a in answers), 409, "user_input_not_pending")
            session.questions, session.answers = [], answers
        case _:
            raise Refusal(405, "method_not_allowed")
    session.publish_state()
    return None


def set_mark(session, mark, body):
    require(body.get("workspaceId", "") == session.workspace, 404, "session_not_found")
    if mark == "pin":
        require(type(body.get("pinned")) is bool, 400, "invalid_pinned_state")
        session.pinned_at = iso() if body["pinned"] else None
        reply = {"pinnedAt": session.pinned_at}
    elif mark == "read":
        require(type(body.get("messageCount")) is int, 400, "invalid_read_message_count")
        reply = {"read": 0 < body["messageCount"] == len(session.messages)}
        session.unread &= not reply["read"]
    else:
        session.unread, reply = True, {"unread": True}
    session.publish_state()
    return reply


def compact(session):
    session.require_idle()
    require(session.compactable(), 400, "nothing_to_compact")
    session.operation, session.compaction_started, session.stopping = "compact", now(), False
    session.publish_state()
    try:
        session.pause(lambda: not session.holds_compaction) if session.holds_compaction else session.pause()
        if session.compaction_fails:
            session.outcome, session.error = "error", "The summary was empty"
            raise Refusal(500, "operation_failed", session.error)
        session.checkpoint()
        session.outcome, session.error = "success", None
    except Stopped:
        session.outcome, session.error = "cancelled", "Run cancelled"
        raise Refusal(500, "operation_failed", session.error) from None
    finally:
        session.operation, session.compaction_started = "idle", None
        session.publish_state()


def checked_content(body):
    images, files, words = body.get("images", []), body.get("files", []), body.get("text")
    require(
        len(images) <= 4 and all(i["type"] == "image" and i["mimeType"] in IMAGE_TYPES for i in images),
        400,
        "invalid_images",
    )
    require(sum(len(base64.b64decode(i["data"], validate=True)) for i in images) <= 3 << 20, 400, "invalid_images")
    valid = [
        re.fullmatch(TEXT_NAME, f["name"]) and not re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f]", f["text"]) for f in files
    ]
    require(len(files) <= 4 and all(valid), 400, "invalid_text_files")
    require(isinstance(words, str) and (words.strip() or images or files), 400, "invalid_text")
    return content_of(words, images, files)


def prompt(session, body):
    name, skills, steering = required(body, "requestId"), body.get("skills", []), body.get("steering", False)
    require(len(name) <= 128, 400, "invalid_requestId")
    require(type(steering) is bool, 400, "invalid_steering")
    require(len(skills) <= 8 and all(re.fullmatch("[0-9a-f]{24}", s) for s in skills), 400, "invalid_skill_selection")
    item = {"id": name, "content": checked_content(body), "skills": skills, "steering": steering}
    offered = {skill["id"] for skill in session.server.skills if skill["enabled"]}
    require(name in session.accepted or offered >= set(skills), 400, "skill_selection_unavailable")
    require(body.get("streamId", session.channel.id) == session.channel.id, 409, "delivery_unknown")
    if name in session.accepted:
        require(session.accepted[name][1] == item, 409, "request_conflict")
        return session.accepted[name][0]
    require(session.operation in ("idle", "prompt"), 409, "session_busy")
    require(not session.pending_save, 409, "pending_save")
    require(not body.get("images") or "image" in session.model["input"], 400, "model_images_unsupported")
    session.accepted[name] = (run := str(uuid.uuid4())), dict(item)
    if session.operation == "idle" and not (session.queue or session.can_resume or steering):
        session.request_id = name
        session.channel.publish("run.accepted", runId=run, requestId=name)
        session.start(item)
    else:
        session.queue.append(item)
        if session.operation == "idle" and not session.can_resume:
            session.queue.remove(first := session.next_queued())
            session.start(first)
        session.publish_state()
    return run


def change_queue(session, body):
    name, action = required(body, "id"), body.get("action")
    require(action in ("delete", "steer", "edit", "cancel-edit"), 400, "invalid_queue_action")
    require(item := next((item for item in session.queue if item["id"] == name), None), 409, "queue_item_missing")
    if action == "edit":
        item.update(content=checked_content(body), skills=body.get("skills", item["skills"]))
    elif action == "cancel-edit":
        item.pop("editing", None)
    elif action == "steer" and item.get("editing"):
        raise Refusal(409, "queue_conflict")
    elif action == "delete":
        require(not item["steering"], 409, "queue_conflict")
        session.queue.remove(item)
    elif session.operation == "idle":
        session.queue.remove(item)
        session.start(item)
    else:
        item["steering"] = True
    session.publish_state()
