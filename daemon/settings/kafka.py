"""Where records come from."""

from pydantic import Field

from topicloom.daemon.settings.section import Section


class KafkaSettings(Section):
    servers: str = Field("", description="`host:port[,host:port]`; with none, Kafka is not read")
    news_topic: str = Field("news", description="The topic of articles")
    reviews_topic: str = Field("reviews", description="The topic of reviews")
