from faceorg.grouping.policies.files import default_policy as default_policy  # TRANSITION: delete this file
from faceorg.grouping.policies.files import shipped as shipped
