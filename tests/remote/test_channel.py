import asyncio
import socket

from loop_desktop.core.channel import PIECE, Channel
from loop_desktop.core.messages import Call, FromClient, FromCore
from tests.driving import in_loop


@in_loop
async def test_stop_passes_a_large_upload_of_which_little_is_on_its_way():
    (near, near_writer), (far, far_writer) = [await asyncio.open_connection(sock=end) for end in socket.socketpair()]
    client, core = Channel(near, near_writer, FromCore), Channel(far, far_writer, FromClient)
    large = Call("1", "chats.send", {"prompt": b"x" * 10_000_000})
    client.send(large)
    client.send(stop := Call("2", "chats.stop", {}))
    assert near_writer.transport.get_write_buffer_size() < 5 * PIECE
    taking_receipts = asyncio.ensure_future(client.receive())
    assert [await core.receive(), await core.receive()] == [stop, large]
    taking_receipts.cancel()
    near_writer.close()
    far_writer.close()
