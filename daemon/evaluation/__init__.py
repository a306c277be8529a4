"""The files of studies: people's labels, questionnaires and answers."""
