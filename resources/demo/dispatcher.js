// Part of the sample conversation.
export async function send(hook, event) {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const response = await post(hook.url, event);
    if (response.status < 500) return response;
    await sleep(delay(attempt));
  }
  throw new DeliveryError(hook);
}
