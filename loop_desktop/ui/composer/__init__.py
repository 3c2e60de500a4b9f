"""Everything below the timeline: the composer, the queue, approvals and problems."""
