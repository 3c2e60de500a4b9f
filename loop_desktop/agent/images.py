"""Fitting a prompt's images to what providers take, and leaving out those that a model refuses."""

import base64
import functools
import io
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from loop_desktop.agent.history import Message, PromptEntry, ReplyEntry

# The strictest limits are Anthropic's: 5 MiB of base64, and 2,000 pixels once a request has over 20 images.
# A request holds 100 images and 32 MB, some of which the text needs.
_MOST_IMAGES = 100
_MOST_IN_ALL = 24_000_000
LONGEST_SIDE = 2000
MOST_BYTES = (5 << 20) * 3 // 4
_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
_TRIED_ALONE = 4
_LEFT_OUT = "\n\n[An image was attached here, but could not be sent to you.]"


def image_ids(messages: Sequence[Message]) -> list[str]:
    prompts = (message for message in messages if isinstance(message, PromptEntry))
    return [f"{prompt.id}/{index}" for prompt in prompts for index in range(len(prompt.images))]


def suspects(messages: Sequence[Message], model: str, refused: Collection[str]) -> Iterator[list[str]]:
    """Yield the images to try a refused request without: each that is new to the model, then those, then all."""
    answered = max(
        (i for i, each in enumerate(messages) if isinstance(each, ReplyEntry) and each.model == model), default=0
    )
    new = [name for name in image_ids(messages[answered:]) if name not in refused]
    every = [name for name in image_ids(messages) if name not in refused]
    if 1 < len(new) <= _TRIED_ALONE:
        yield from ([name] for name in new)
    if new:
        yield new
    if every != new:
        yield every


def crowded_out(messages: Sequence[Message], refused: Collection[str]) -> list[str]:
    """Return the oldest images, where one request cannot hold them all. This decodes images."""
    every = [image for message in messages if isinstance(message, PromptEntry) for image in message.images]
    wanted = [(name, image) for name, image in zip(image_ids(messages), every, strict=True) if name not in refused]
    size = 0
    for count, (_, image) in enumerate(reversed(wanted)):
        size += len(fitted(*image)[1])
        if count >= _MOST_IMAGES or size > _MOST_IN_ALL:
            return [name for name, _ in wanted[: len(wanted) - count]]
    return []


def as_sent(messages: Sequence[Message], left_out: Collection[str]) -> list[Message]:
    """This decodes images. The history keeps the originals."""
    sent: list[Message] = []
    for message in messages:
        if isinstance(message, PromptEntry) and message.images:
            named = zip(image_ids([message]), message.images, strict=True)
            kept = [fitted(*image) for name, image in named if name not in left_out]
            note = message.note + _LEFT_OUT * (len(message.images) - len(kept))
            message = replace(message, images=kept, note=note)
        sent.append(message)
    return sent


@functools.lru_cache(maxsize=128)
def fitted(media_type: str, data: str) -> tuple[str, str]:
    """Return a still image within the limits, under its true type. What cannot be decoded is the server's to judge."""
    from PIL import Image, ImageOps

    raw = base64.b64decode(data)
    try:
        with Image.open(io.BytesIO(raw)) as opened:
            is_small = max(opened.size) <= LONGEST_SIDE and len(raw) <= MOST_BYTES
            if is_small and opened.format in _TYPES and not getattr(opened, "is_animated", False):
                return _TYPES[opened.format], data
            is_photo = opened.format == "JPEG"
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return media_type, data
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    encoded = io.BytesIO()
    if not is_photo:
        image.save(encoded, "PNG")
        if encoded.tell() <= MOST_BYTES:
            return "image/png", base64.b64encode(encoded.getvalue()).decode()
    opaque = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    for quality in (85, 50):
        encoded = io.BytesIO()
        opaque.save(encoded, "JPEG", quality=quality)
        if encoded.tell() <= MOST_BYTES:
            break
    return "image/jpeg", base64.b64encode(encoded.getvalue()).decode()
