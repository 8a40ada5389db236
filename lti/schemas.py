"""What an LMS says, as the 1EdTech specifications lay it out."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from courses.models import Role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/"
COLUMN_SCOPE = f"{GRADES}scope/lineitem"
SCORE_SCOPE = f"{GRADES}scope/score"
ROSTER_SCOPE = f"{ROSTER}scope/contextmembership.readonly"

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"

Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", ""))]
Id = Annotated[str, Field(pattern=r"^[^\x00]{1,255}$")]


class Message(BaseModel, coerce_numbers_to_str=True):
    pass


class Person(Message):
    """A member of a roster."""

    user_id: Id
    roles: list[str]
    status: str = "Active"
    name: Text | None = None
    given_name: Text | None = None
    family_name: Text | None = None
    email: Text | None = None

    @property
    def known_as(self) -> str:
        parts = " ".join(filter(None, [self.given_name, self.family_name]))
        return (self.name or parts or self.email or "").strip()[:150]

    @property
    def course_roles(self) -> set[str]:
        """Such as "Instructor", for its sub-roles too. An institution's roles stay as they are."""
        short = (role.removeprefix(MEMBERSHIP).lstrip("#/") for role in self.roles)
        return {role.partition("#")[0] for role in short}

    @property
    def kind(self) -> Role.Kind:
        if TEST_USER in self.roles:
            return Role.Kind.GUEST
        if "Instructor" in self.course_roles:
            return Role.Kind.INSTRUCTOR
        return Role.Kind.LEARNER if "Learner" in self.course_roles else Role.Kind.GUEST

    @property
    def may_link(self) -> bool:
        designs = "ContentDeveloper" in self.course_roles
        administers = any(role.endswith("#Administrator") for role in self.roles)
        return self.kind == Role.Kind.INSTRUCTOR or designs or administers


class Roster(Message):
    members: list[Person]


class LineItem(Message):
    id: Text
    resource: str | None = Field(None, validation_alias="resourceId")
    activity: str | None = Field(None, validation_alias="resourceLinkId")
    label: str = ""


class Context(Message):
    id: Id
    title: Text | None = None
    label: Text | None = None


class Target(Message):
    """The custom parameters that Parley gave a link. They survive a copy of the LMS's course."""

    course: int | None = Field(None, validation_alias="parley_course", gt=0, lt=2**63)
    module: int | None = Field(None, validation_alias="parley_module")
    lesson: int | None = Field(None, validation_alias="parley_lesson")


class Gradebook(Message):
    scope: list[Text] = []
    lineitems: Text | None = None
    lineitem: Text | None = None


class RosterService(Message):
    context_memberships_url: Text


class Picking(Message):
    deep_link_return_url: str
    title: str | None = None  # of the activity, if it has one already
    data: Any = None


class Launch(Person):
    user_id: Id = Field(validation_alias="sub")
    roles: list[str] = Field(validation_alias=f"{CLAIM}roles")
    version: Literal["1.3.0"] = Field(validation_alias=f"{CLAIM}version")
    type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        validation_alias=f"{CLAIM}message_type"
    )
    deployment: Id = Field(validation_alias=f"{CLAIM}deployment_id")
    context: Context = Field(validation_alias=f"{CLAIM}context")
    target: Target = Field(Target.model_validate({}), validation_alias=f"{CLAIM}custom")
    gradebook: Gradebook | None = Field(None, validation_alias=f"{GRADES}claim/endpoint")
    roster: RosterService | None = Field(None, validation_alias=f"{ROSTER}claim/namesroleservice")
    picking: Picking | None = Field(None, validation_alias=f"{DEEP_LINKING}deep_linking_settings")

    @property
    def title(self) -> str:
        return self.context.title or self.context.label or self.context.id


class KeySet(Message):
    keys: list[dict[str, Any]]


class AccessToken(Message):
    access_token: str = Field(pattern=r"^[!-~]+$")


class Configuration(Message):
    """What an LMS tells a tool that is about to register."""

    issuer: Id
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: Text | None = None
    product: dict[str, Any] = Field(
        {}, validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )


class Deployed(Message):
    deployment_id: Id | None = None


class Registered(Deployed):
    """Moodle puts the deployment where the specification does, and Canvas at the top."""

    client_id: Id
    tool: Deployed = Field(
        Deployed(), validation_alias="https://purl.imsglobal.org/spec/lti-tool-configuration"
    )
