"""The server's error codes as plain sentences."""

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr, translatable

_NOT_UNDERSTOOD = translatable("The Loop server did not understand the request. It may be a different version.")
_NO_SKILL = translatable("A chosen skill is not available. Remove it and send again.")
_NO_MODEL = translatable("The Loop server does not offer that model.")
_NO_FOLDER = translatable("A project must be the full path of a folder.")
_NO_PROJECT = translatable("The Loop server no longer has this project.")
_QUEUE_CHANGED = translatable("The queue has changed, so that is no longer possible.")

SENTENCES = {
    "absolute_path_required": _NO_FOLDER,
    "approval_not_pending": translatable("The agent is no longer waiting for that answer."),
    "body_too_large": translatable("That is more than the Loop server accepts at once."),
    "compaction_unavailable": translatable("This chat cannot be compacted."),
    "delivery_unknown": translatable(
        "The Loop server restarted. Check whether the prompt arrived before you send it again."
    ),
    "directory_required": _NO_FOLDER,
    "file_not_found": translatable(
        "The Loop server does not serve this file. It is missing, too large or outside the project."
    ),
    "history_changed": translatable("The Loop server reloaded this chat. Try again."),
    "image_not_found": translatable(
        "The Loop server does not serve this image. It is missing, too large or outside the project."
    ),
    "invalid_approval_decision": translatable("That answer is not available for this request."),
    "invalid_history_cursor": translatable("The Loop server could not find the earlier messages. Try again."),
    "invalid_host": translatable("The Loop server answers only at 127.0.0.1, localhost or [::1]."),
    "invalid_id": _NO_MODEL,
    "invalid_images": translatable("Loop takes up to 4 PNG, JPEG, GIF or WebP images, of 3 MiB together."),
    "invalid_model_effort": translatable("This model does not offer that effort."),
    "invalid_mode": translatable("The Loop server does not offer that mode."),
    "invalid_name": translatable("A project needs a name."),
    "invalid_origin": translatable("The Loop server refused the request because it seemed to come from a web page."),
    "invalid_path": _NO_FOLDER,
    "invalid_permission_preset": translatable("The Loop server does not offer that permission."),
    "invalid_provider": _NO_MODEL,
    "invalid_queue_order": _QUEUE_CHANGED,
    "invalid_skill_selection": translatable("Loop takes up to 8 skills with a prompt."),
    "invalid_skills": _NO_SKILL,
    "invalid_text": translatable("A prompt needs text, an image or a file."),
    "invalid_text_files": translatable("Loop takes up to 4 text or source files, without control characters."),
    "invalid_title": translatable("A chat's name cannot be blank."),
    "invalid_workspaceId": _NO_PROJECT,
    "json_required": _NOT_UNDERSTOOD,
    "method_not_allowed": _NOT_UNDERSTOOD,
    "model_images_unsupported": translatable("This model does not take images."),
    "not_found": translatable("This version of Loop cannot do that."),
    "nothing_to_compact": translatable("The agent has nothing to compact yet."),
    "pending_save": translatable("The chat must be saved first."),
    "plan_not_ready": translatable("That plan is no longer waiting."),
    "project_busy": translatable("A chat in this project is busy. Try again when it has finished."),
    "project_not_found": _NO_PROJECT,
    "provider_busy": translatable("The Loop server is changing its provider. Try again in a moment."),
    "queue_conflict": _QUEUE_CHANGED,
    "queue_item_missing": translatable("That prompt has already been sent."),
    "request_conflict": translatable("The Loop server already has another version of this prompt."),
    "resume_unavailable": translatable("There is nothing to resume."),
    "server_closing": translatable("The Loop server is shutting down."),
    "session_busy": translatable("Wait for the agent to finish."),
    "session_not_archived": translatable("That chat is not archived."),
    "session_not_found": translatable("The Loop server no longer has this chat."),
    "skill_selection_unavailable": _NO_SKILL,
    "skills_unavailable": _NO_SKILL,
    "user_input_not_pending": translatable("The agent is no longer waiting for those answers."),
}


class Unreachable(UserError):
    """No answer came, so the request may or may not have taken effect."""


class ServerRefusal(UserError):
    def __init__(self, code: str, message: str = "") -> None:
        self.code = code
        self.message = message
        if code in SENTENCES:
            words = tr(SENTENCES[code])
        elif code.startswith("invalid_"):
            words = tr(_NOT_UNDERSTOOD)
        else:
            words = tr("The Loop server could not do that: {reason}", reason=message or code)
        super().__init__(words)
