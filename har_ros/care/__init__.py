"""What a carer is told and shown: messages, the journal, and measures of mobility."""
