openapi: 3.1.0
info:
  title: facespan
  description: Self-hosted face recognition for everyday photos and hard light, by principal angles between subspaces
  license:
    name: MIT
    identifier: MIT
  version: 0.1.0
servers:
- url: .
  description: Wherever this document is served from
paths:
  /api/v1/detection/detect:
    post:
      tags:
      - compreface
      summary: Find the faces in a photo
      description: 'Least role: `match`.'
      operationId: detect_faces
      parameters:
      - name: limit
        in: query
        description: The most faces, biggest first. 0 is all.
        required: false
        schema:
          type: integer
          format: int32
          default: 0
          minimum: 0
      - name: det_prob_threshold
        in: query
        description: Leave out the faces whose `probability` is lower.
        required: false
        schema:
          type: number
          format: float
          maximum: 1
          minimum: 0
      - name: prediction_count
        in: query
        description: The most subjects for each face, or -1 for as many as there can be.
        required: false
        schema:
          type: integer
          format: int32
          default: 1
          minimum: -1
      - name: face_plugins
        in: query
        description: A comma list. Only `landmarks` adds anything.
        required: false
        schema:
          type: string
      - name: status
        in: query
        description: Add `execution_time` and `plugins_versions`.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceBase64'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CompreFaceForm'
        required: true
      responses:
        '200':
          description: Each face
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceResults_CompreFaceFace'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/embeddings/recognize:
    post:
      tags:
      - compreface
      summary: Not offered
      description: |-
        Nor are the other routes for raw embeddings.

        Least role: `match`.
      operationId: recognize_embeddings
      responses:
        '400':
          description: Always
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/faces:
    get:
      tags:
      - compreface
      summary: List the images
      description: 'Least role: `enrol`.'
      operationId: list_faces
      parameters:
      - name: page
        in: query
        description: From 0.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: size
        in: query
        required: false
        schema:
          type: integer
          format: int32
          default: 20
          minimum: 1
      - name: subject
        in: query
        description: Only this subject's, unless it is empty.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page, by subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceImages'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
    post:
      tags:
      - compreface
      summary: Add an image to a subject, which is created if need be
      description: 'Least role: `enrol`.'
      operationId: add_face
      parameters:
      - name: subject
        in: query
        required: false
        schema:
          type: string
        example: alice
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceBase64'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CompreFaceForm'
        required: true
      responses:
        '201':
          description: The image
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceImage'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
    delete:
      tags:
      - compreface
      summary: Erase a subject with its images
      description: |-
        Without `subject` it erases everyone, which needs an admin key.

        Least role: `enrol`.
      operationId: erase_faces_of
      parameters:
      - name: subject
        in: query
        required: false
        schema:
          type: string
        example: alice
      responses:
        '200':
          description: How many images there were
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceDeleted'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/faces/delete:
    post:
      tags:
      - compreface
      summary: Erase several images
      description: 'Least role: `enrol`.'
      operationId: erase_faces
      requestBody:
        content:
          application/json:
            schema:
              type: array
              items:
                type: string
        required: true
      responses:
        '200':
          description: Those that there were
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/CompreFaceImage'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/faces/{image_id}:
    delete:
      tags:
      - compreface
      summary: Erase an image
      description: 'Least role: `enrol`.'
      operationId: erase_face
      parameters:
      - name: image_id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: What was erased
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceImage'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/faces/{image_id}/img:
    get:
      tags:
      - compreface
      summary: Download the kept crop of an image
      description: |-
        `/api/v1/static/{api_key}/images/{image_id}` gives the same.

        Least role: `admin`.
      operationId: get_face
      parameters:
      - name: image_id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: A PNG, or nothing
          content:
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/faces/{image_id}/verify:
    post:
      tags:
      - compreface
      summary: Verify each face of a photo against the subject of a stored image
      description: 'Least role: `match`.'
      operationId: verify_faces
      parameters:
      - name: image_id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: limit
        in: query
        description: The most faces, biggest first. 0 is all.
        required: false
        schema:
          type: integer
          format: int32
          default: 0
          minimum: 0
      - name: det_prob_threshold
        in: query
        description: Leave out the faces whose `probability` is lower.
        required: false
        schema:
          type: number
          format: float
          maximum: 1
          minimum: 0
      - name: prediction_count
        in: query
        description: The most subjects for each face, or -1 for as many as there can be.
        required: false
        schema:
          type: integer
          format: int32
          default: 1
          minimum: -1
      - name: face_plugins
        in: query
        description: A comma list. Only `landmarks` adds anything.
        required: false
        schema:
          type: string
      - name: status
        in: query
        description: Add `execution_time` and `plugins_versions`.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceBase64'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CompreFaceForm'
        required: true
      responses:
        '200':
          description: Each face, with `subject` and `similarity`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceResults_CompreFaceFace'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/recognize:
    post:
      tags:
      - compreface
      summary: Name everyone in a photo
      description: 'Least role: `match`.'
      operationId: recognize_faces
      parameters:
      - name: limit
        in: query
        description: The most faces, biggest first. 0 is all.
        required: false
        schema:
          type: integer
          format: int32
          default: 0
          minimum: 0
      - name: det_prob_threshold
        in: query
        description: Leave out the faces whose `probability` is lower.
        required: false
        schema:
          type: number
          format: float
          maximum: 1
          minimum: 0
      - name: prediction_count
        in: query
        description: The most subjects for each face, or -1 for as many as there can be.
        required: false
        schema:
          type: integer
          format: int32
          default: 1
          minimum: -1
      - name: face_plugins
        in: query
        description: A comma list. Only `landmarks` adds anything.
        required: false
        schema:
          type: string
      - name: status
        in: query
        description: Add `execution_time` and `plugins_versions`.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceBase64'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CompreFaceForm'
        required: true
      responses:
        '200':
          description: Each face, with its `subjects`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceResults_CompreFaceFace'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/subjects:
    get:
      tags:
      - compreface
      summary: List the ids
      description: 'Least role: `enrol`.'
      operationId: list_ids
      responses:
        '200':
          description: All of them, with images or without
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceSubjects'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
    post:
      tags:
      - compreface
      summary: Reserve an id
      description: 'Least role: `enrol`.'
      operationId: add_id
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceSubject'
        required: true
      responses:
        '201':
          description: The id
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceSubject'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
    delete:
      tags:
      - compreface
      summary: Erase every subject
      description: 'Least role: `admin`.'
      operationId: erase_all_ids
      responses:
        '200':
          description: How many there were
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceDeleted'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/recognition/subjects/{subject}:
    put:
      tags:
      - compreface
      summary: Rename a subject, or merge it into another
      description: 'Least role: `enrol`.'
      operationId: rename_id
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
        example: alice
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceSubject'
        required: true
      responses:
        '200':
          description: Whether there was such a subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceUpdated'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
    delete:
      tags:
      - compreface
      summary: Erase a subject
      description: 'Least role: `enrol`.'
      operationId: erase_id
      parameters:
      - name: subject
        in: path
        required: true
        schema:
          type: string
        example: alice
      responses:
        '200':
          description: Its id
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceSubject'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /api/v1/verification/verify:
    post:
      tags:
      - compreface
      summary: Compare the face of one photo with each face of another
      description: 'Least role: `match`.'
      operationId: compare_faces
      parameters:
      - name: limit
        in: query
        description: The most faces, biggest first. 0 is all.
        required: false
        schema:
          type: integer
          format: int32
          default: 0
          minimum: 0
      - name: det_prob_threshold
        in: query
        description: Leave out the faces whose `probability` is lower.
        required: false
        schema:
          type: number
          format: float
          maximum: 1
          minimum: 0
      - name: prediction_count
        in: query
        description: The most subjects for each face, or -1 for as many as there can be.
        required: false
        schema:
          type: integer
          format: int32
          default: 1
          minimum: -1
      - name: face_plugins
        in: query
        description: A comma list. Only `landmarks` adds anything.
        required: false
        schema:
          type: string
      - name: status
        in: query
        description: Add `execution_time` and `plugins_versions`.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompreFaceBase64'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CompreFaceForm'
        required: true
      responses:
        '200':
          description: One pair
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceResults_CompreFacePair'
        default:
          description: An error, told by its `code`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompreFaceError'
      security:
      - x-api-key: []
  /healthz:
    get:
      tags:
      - operations
      summary: Is the process alive?
      operationId: health
      responses:
        '200':
          description: Alive
          content:
            text/plain:
              schema:
                type: string
              example: ok
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /metrics:
    get:
      tags:
      - operations
      summary: Metrics for Prometheus
      operationId: metrics
      responses:
        '200':
          description: Prometheus's text format
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /readyz:
    get:
      tags:
      - operations
      summary: Can it serve requests?
      operationId: readiness
      responses:
        '200':
          description: Up to date with the database
          content:
            text/plain:
              schema:
                type: string
              example: ready
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/audit:
    get:
      tags:
      - access
      summary: Read the audit trail
      description: 'Least role: `admin`.'
      operationId: read_audit
      parameters:
      - name: gallery
        in: query
        description: Only the entries of this gallery.
        required: false
        schema:
          type: string
          maxLength: 128
          minLength: 1
      - name: subject
        in: query
        description: Only the entries of this subject of `gallery`, which is then `default` unless given.
        required: false
        schema:
          type: string
          maxLength: 128
          minLength: 1
      - name: action
        in: query
        description: |-
          Only these actions, as a comma list. The first or last part of a name, such as `enrol` or `fake`, means all that
          have it.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: Only the entries from this time on.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Only the entries before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: integer
          format: int64
      - name: limit
        in: query
        description: The most entries on the page.
        required: false
        schema:
          type: integer
          format: int32
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: One page, newest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditPage'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/caller:
    get:
      tags:
      - access
      summary: Read who is calling
      description: |-
        Tells a client whether its key is valid, and what to offer with it.

        Least role: `match`.
      operationId: get_caller
      responses:
        '200':
          description: The key's name, role and galleries
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Caller'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/compare:
    post:
      tags:
      - matching
      summary: Compare two sets
      description: |-
        Nothing is stored.

        Least role: `match`.
      operationId: compare
      parameters:
      - name: patches
        in: query
        description: The patches to compare, as a comma list such as `left-jaw,lips,right-jaw`. All by default.
        required: false
        schema:
          type: string
      - name: feature
        in: query
        description: Decide by this feature alone. By default the recipe's features are fused.
        required: false
        schema:
          $ref: '#/components/schemas/Feature'
      - name: liveness
        in: query
        description: Which probes may match, if that is stricter than the recipe's. A looser one changes nothing.
        required: false
        schema:
          $ref: '#/components/schemas/LivenessPolicy'
      - name: metric
        in: query
        description: How a patch's principal angles become a distance. The recipe's by default.
        required: false
        schema:
          $ref: '#/components/schemas/Metric'
      - name: angles
        in: query
        description: How many of the smallest principal angles the metric uses. The recipe's by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PairJson'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PairForm'
        required: true
      responses:
        '200':
          description: The decision and the distance
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SetComparison'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/detect:
    post:
      tags:
      - matching
      summary: Find the faces in images
      description: |-
        Each image is searched by itself, and nothing is stored. An image without a face is no error.

        Least role: `match`.
      operationId: detect
      parameters:
      - name: describe
        in: query
        description: Also give each face's embedding and liveness verdict.
        required: false
        schema:
          type: boolean
          default: false
      - name: x-request-id
        in: header
        description: Names the request in the server's log and in the reply's headers. A random one by default.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: The boxes and landmarks in each image
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Detections'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries:
    get:
      tags:
      - galleries
      summary: List the galleries
      description: 'Least role: `match`.'
      operationId: list_galleries
      responses:
        '200':
          description: Every gallery that the key reaches, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GalleryList'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}:
    get:
      tags:
      - galleries
      summary: Read a gallery
      description: 'Least role: `match`.'
      operationId: get_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      responses:
        '200':
          description: The gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    put:
      tags:
      - galleries
      summary: Create a gallery
      description: |-
        The body is a preset plus overrides, and may be left out. Repeating a request changes nothing.
        A gallery with subjects can take a recipe that differs only in `metric`, `angles`, `false_match_rate`, `liveness` and
        `calibration`.

        Least role: `admin`.
      operationId: put_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecipeRequest'
            example:
              alignment: aligned
        required: true
      responses:
        '200':
          description: The gallery existed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        '201':
          description: The new gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - galleries
      summary: Erase a gallery
      description: |-
        Its subjects go with it. `default` comes back empty, with the default recipe.

        Least role: `admin`.
      operationId: erase_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: if_empty
        in: query
        description: Refuse if the gallery has subjects.
        required: false
        schema:
          type: boolean
          default: false
      responses:
        '202':
          description: Erased, and gone from the files once a backup or another reader lets it
        '204':
          description: Erased, and gone from SQLite's files
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/duplicates:
    get:
      tags:
      - subjects
      summary: Find subjects who are likely one person
      description: 'Least role: `enrol`.'
      operationId: list_duplicates
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: How many subjects to search with.
        required: false
        schema:
          type: integer
          format: int32
          default: 1000
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: The pairs that one page of subjects is in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DuplicatePage'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/export:
    get:
      tags:
      - galleries
      summary: Export a gallery
      description: |-
        One checksummed file with the recipe and every subject's metadata, template and samples. It is not encrypted.

        Least role: `admin`.
      operationId: export_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: skip_damaged
        in: query
        description: Leave out the subjects whose stored data is damaged, rather than refuse and name them.
        required: false
        schema:
          type: boolean
          default: false
      responses:
        '200':
          description: The file
          content:
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/identify:
    post:
      tags:
      - matching
      summary: Identify a set
      description: |-
        Ranks the gallery against the probe set, surest first, and names the match if there is one.

        Least role: `match`.
      operationId: identify
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: top
        in: query
        description: The most candidates to return.
        required: false
        schema:
          type: integer
          format: int32
          default: 5
          maximum: 1000
          minimum: 1
      - name: exact
        in: query
        description: Score every subject in full.
        required: false
        schema:
          type: boolean
      - name: patches
        in: query
        description: The patches to compare, as a comma list such as `left-jaw,lips,right-jaw`. All by default.
        required: false
        schema:
          type: string
      - name: feature
        in: query
        description: Decide by this feature alone. By default the recipe's features are fused.
        required: false
        schema:
          $ref: '#/components/schemas/Feature'
      - name: liveness
        in: query
        description: Which probes may match, if that is stricter than the recipe's. A looser one changes nothing.
        required: false
        schema:
          $ref: '#/components/schemas/LivenessPolicy'
      - name: metric
        in: query
        description: How a patch's principal angles become a distance. The recipe's by default.
        required: false
        schema:
          $ref: '#/components/schemas/Metric'
      - name: angles
        in: query
        description: How many of the smallest principal angles the metric uses. The recipe's by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: The match and the candidates
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identification'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/import:
    post:
      tags:
      - galleries
      summary: Import a gallery
      description: |-
        The gallery must be new or empty. It takes the file's recipe. A cut or damaged file changes nothing.

        Least role: `admin`.
      operationId: import_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
        required: true
      responses:
        '201':
          description: The new gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/rebuild:
    post:
      tags:
      - galleries
      summary: Build a new gallery from this one
      description: |-
        Each subject's kept samples are compressed again under another recipe, and its metadata is carried over.
        The new gallery appears whole or not at all.

        Least role: `admin`.
      operationId: rebuild_gallery
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RebuildRequest'
        required: true
      responses:
        '201':
          description: The new gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rebuilt'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/recognize:
    post:
      tags:
      - matching
      summary: Name everyone in a photo or a clip
      description: |-
        The images are frames in order. Each person is followed through them, and their faces are searched as one set.
        The gallery's false-match rate holds for the whole request. `eyes` and `face` are ignored.

        Least role: `match`.
      operationId: recognize
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: top
        in: query
        description: The most candidates to return.
        required: false
        schema:
          type: integer
          format: int32
          default: 5
          maximum: 1000
          minimum: 1
      - name: exact
        in: query
        description: Score every subject in full.
        required: false
        schema:
          type: boolean
      - name: patches
        in: query
        description: The patches to compare, as a comma list such as `left-jaw,lips,right-jaw`. All by default.
        required: false
        schema:
          type: string
      - name: feature
        in: query
        description: Decide by this feature alone. By default the recipe's features are fused.
        required: false
        schema:
          $ref: '#/components/schemas/Feature'
      - name: liveness
        in: query
        description: Which probes may match, if that is stricter than the recipe's. A looser one changes nothing.
        required: false
        schema:
          $ref: '#/components/schemas/LivenessPolicy'
      - name: metric
        in: query
        description: How a patch's principal angles become a distance. The recipe's by default.
        required: false
        schema:
          $ref: '#/components/schemas/Metric'
      - name: angles
        in: query
        description: How many of the smallest principal angles the metric uses. The recipe's by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: Each person, known or not
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recognition'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects:
    get:
      tags:
      - subjects
      summary: List the subjects
      description: 'Least role: `enrol`.'
      operationId: list_subjects
      parameters:
      - name: gallery
        in: path
        description: The gallery's name. `default` always exists.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: search
        in: query
        description: Only the ids that contain this text, whatever its case and accents. It has no wildcards.
        required: false
        schema:
          type: string
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: The most subjects on the page.
        required: false
        schema:
          type: integer
          format: int32
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: One page, by id
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectPage'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}:
    get:
      tags:
      - subjects
      summary: Read a subject
      description: 'Least role: `enrol`.'
      operationId: get_subject
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      responses:
        '200':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - subjects
      summary: Erase a subject
      description: 'Least role: `enrol`.'
      operationId: erase_subject
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      responses:
        '202':
          description: Erased, and gone from the files once a backup or another reader lets it
        '204':
          description: Erased, with its frames and template, and gone from SQLite's files
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    patch:
      tags:
      - subjects
      summary: Set a subject's metadata
      description: 'Least role: `enrol`.'
      operationId: set_metadata
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SubjectPatch'
        required: true
      responses:
        '200':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/basis:
    get:
      tags:
      - pictures
      summary: Show a subject's stored basis
      description: |-
        A row of faces: the first has every patch's first basis vector, and so on.

        Least role: `admin`.
      operationId: get_basis
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      responses:
        '200':
          description: Always `image/png`; the other type is for client generators that know no images
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/explain:
    post:
      tags:
      - pictures
      summary: Show how a set meets a subject
      description: |-
        For each patch, the combination of the probe's images and that of the subject's that come closest.

        Least role: `admin`.
      operationId: explain
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: patches
        in: query
        description: The patches to show, as a comma list. All by default.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: A pair of pictures for each patch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Explanation'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/frames/{index}:
    get:
      tags:
      - pictures
      summary: Show one of a subject's kept frames
      description: 'Least role: `admin`.'
      operationId: get_frame
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: index
        in: path
        description: From 0 to the subject's `image_count` less 1, in order of enrolment.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
      responses:
        '200':
          description: Always `image/png`; the other type is for client generators that know no images
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/images:
    get:
      tags:
      - subjects
      summary: List a subject's images
      description: 'Least role: `enrol`.'
      operationId: list_images
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      responses:
        '200':
          description: All of them, in order of enrolment
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImageList'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    put:
      tags:
      - subjects
      summary: Replace a subject's images
      description: |-
        Creates the subject if need be. Metadata stays.

        Least role: `enrol`.
      operationId: replace_images
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: skip_check
        in: query
        description: Take every usable image without checking that they show one person. It needs an admin key, and is audited.
        required: false
        schema:
          type: boolean
          default: false
      - name: x-request-id
        in: header
        description: Names the request in the server's log and in the reply's headers. A random one by default.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: The subject, with these images alone
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        '201':
          description: The new subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    post:
      tags:
      - subjects
      summary: Enrol a set
      description: |-
        Creates the subject, or adds to its images. An image that it already has counts once, so a
        retry changes nothing. Unusable images, and those of someone else, are named in the reply, and
        the rest are used.

        Least role: `enrol`.
      operationId: add_images
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: skip_check
        in: query
        description: Take every usable image without checking that they show one person. It needs an admin key, and is audited.
        required: false
        schema:
          type: boolean
          default: false
      - name: x-request-id
        in: header
        description: Names the request in the server's log and in the reply's headers. A random one by default.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: The subject, with the images added
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        '201':
          description: The new subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/images/{image}:
    get:
      tags:
      - pictures
      summary: Show one of a subject's images
      description: |-
        It is the kept colour crop, or the frame where there is none.

        Least role: `admin`.
      operationId: get_image
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: image
        in: path
        description: The image's id, as the subject's list of images gives it.
        required: true
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        example: 5d41402abc4b2a76b9719d911017c592
      responses:
        '200':
          description: A PNG
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - subjects
      summary: Erase one image
      description: |-
        The template is made again from the rest. A subject's only image cannot be erased.

        Least role: `enrol`.
      operationId: erase_image
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: image
        in: path
        description: The image's id, as the subject's list of images gives it.
        required: true
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        example: 5d41402abc4b2a76b9719d911017c592
      responses:
        '202':
          description: Erased, and gone from the files once a backup or another reader lets it
        '204':
          description: Erased, and gone from SQLite's files
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/portrait:
    get:
      tags:
      - pictures
      summary: Show a subject's first image
      description: 'Least role: `admin`.'
      operationId: get_portrait
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      responses:
        '200':
          description: A PNG
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/File'
            application/octet-stream:
              schema:
                $ref: '#/components/schemas/File'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/rename:
    post:
      tags:
      - subjects
      summary: Rename a subject, or merge it into another
      description: |-
        A merge keeps the images, the metadata and the audit entries of both. Where their metadata differs, that of `to` stays.

        Least role: `enrol`.
      operationId: rename_subject
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RenameRequest'
        required: true
      responses:
        '200':
          description: The subject under its new id
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/galleries/{gallery}/subjects/{subject}/verify:
    post:
      tags:
      - matching
      summary: Verify a set against one subject
      description: 'Least role: `match`.'
      operationId: verify
      parameters:
      - name: gallery
        in: path
        description: The gallery's name.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: default
      - name: subject
        in: path
        description: 'The subject''s id: any printable characters, percent-encoded.'
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: alice
      - name: patches
        in: query
        description: The patches to compare, as a comma list such as `left-jaw,lips,right-jaw`. All by default.
        required: false
        schema:
          type: string
      - name: feature
        in: query
        description: Decide by this feature alone. By default the recipe's features are fused.
        required: false
        schema:
          $ref: '#/components/schemas/Feature'
      - name: liveness
        in: query
        description: Which probes may match, if that is stricter than the recipe's. A looser one changes nothing.
        required: false
        schema:
          $ref: '#/components/schemas/LivenessPolicy'
      - name: metric
        in: query
        description: How a patch's principal angles become a distance. The recipe's by default.
        required: false
        schema:
          $ref: '#/components/schemas/Metric'
      - name: angles
        in: query
        description: How many of the smallest principal angles the metric uses. The recipe's by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SetJson'
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/File'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SetForm'
        required: true
      responses:
        '200':
          description: The decision and the distance
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Verification'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/keys:
    get:
      tags:
      - access
      summary: List the keys
      description: |-
        The owner's key, which the server was started with, is not among them.

        Least role: `admin`.
      operationId: list_keys
      responses:
        '200':
          description: Every key, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KeyList'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    post:
      tags:
      - access
      summary: Create a key
      description: 'Least role: `admin`.'
      operationId: create_key
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyRequest'
        required: true
      responses:
        '201':
          description: The key, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewKey'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/keys/{name}:
    delete:
      tags:
      - access
      summary: Revoke a key
      description: 'Least role: `admin`.'
      operationId: revoke_key
      parameters:
      - name: name
        in: path
        description: The key's name, not its secret.
        required: true
        schema:
          type: string
          maxLength: 128
          minLength: 1
        example: front-door
      responses:
        '204':
          description: Revoked
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/models:
    get:
      tags:
      - operations
      summary: Does it have its models?
      description: Without them it is ready all the same, but only for aligned crops.
      operationId: list_models
      responses:
        '200':
          description: Each model, with what to do if it is missing
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        default:
          description: An error, told by its `code`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Alignment:
      type: string
      description: How images become face frames.
      enum:
      - detect
      - aligned
    Appearance:
      allOf:
      - $ref: '#/components/schemas/Detection'
      - type: object
        required:
        - image
        properties:
          image:
            type: integer
            description: The `index` of its image.
            minimum: 0
      description: One face of a person.
    AuditEntry:
      type: object
      description: One thing that a key did.
      required:
      - id
      - at
      - by
      - action
      - gallery
      - subject
      - gallery_number
      - subject_number
      - key
      properties:
        id:
          type: integer
          format: int64
        at:
          type: string
          format: date-time
        by:
          type: string
          description: The name of the key that did it.
          example: front-door
        action:
          type: string
          example: identify-match
        gallery:
          type:
          - string
          - 'null'
          description: Null once it is erased.
        subject:
          type:
          - string
          - 'null'
          description: Null once it is erased.
        gallery_number:
          type:
          - integer
          - 'null'
          format: int64
          description: Ties together the entries of one gallery, and outlasts its name.
        subject_number:
          type:
          - integer
          - 'null'
          format: int64
          description: The same for a subject.
        key:
          type:
          - string
          - 'null'
          description: The name of the key that was created or revoked.
    AuditPage:
      type: object
      required:
      - entries
      - next_cursor
      properties:
        entries:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
          description: Newest first.
        next_cursor:
          type:
          - integer
          - 'null'
          format: int64
          description: The `cursor` of the next page, or null on the last.
    Calibration:
      type: object
      description: |-
        A model of `ln tan θ`, where θ is a stranger's mean minimal angle; on that scale the spread hardly
        depends on the mean.

        Its terms are 1, `p`, `t`, `a + b`, `ab`, `abp`, `abt` and `m`: `p` and `t` are the logarithms of the
        probe's and the template's ranks, `a` and `b` their smoothness, and `m` is the logarithm of the
        number of patches used.
      required:
      - mean
      - patches
      - spread
      - doubt
      properties:
        mean:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the mean.
          maxItems: 8
          minItems: 8
        patches:
          type: object
          description: What each patch adds to the mean when it is used alone.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        spread:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the logarithm of the standard deviation.
          maxItems: 8
          minItems: 8
        doubt:
          type: number
          format: double
          description: How many standard deviations the mean may be off for one probe, before a gallery corrects it.
        light:
          $ref: '#/components/schemas/LightWeights'
          description: What it adds that two sets are lit alike. A calibration that was stored without this adds nothing.
        covers:
          $ref: '#/components/schemas/CoverModel'
          description: Which parts of a comparison count. The built-in model by default.
      additionalProperties: false
    Caller:
      type: object
      description: Whose key a request came with, and what it allows.
      required:
      - name
      - role
      - galleries
      properties:
        name:
          type: string
          description: A key's name, `owner`, or `anonymous` under `--no-auth`.
          example: front-door
        role:
          $ref: '#/components/schemas/Role'
        galleries:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The only galleries that it reaches, or null for all.
    Candidate:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - subject
        - metadata
        properties:
          subject:
            type: string
            example: alice
          metadata:
            $ref: '#/components/schemas/Metadata'
    ClosestPair:
      type: object
      description: |-
        The combinations of the probe's images and of the subject's that come closest on one patch:
        the first principal vectors, in the recipe's first layer.
      required:
      - patch
      - angle
      - probe
      - subject
      properties:
        patch:
          type: string
          example: nose
        angle:
          type: number
          format: double
          description: Between the two pictures, in radians.
          example: 0.44
        probe:
          type: string
          description: A PNG of the whole face frame, transparent outside the patch.
          contentEncoding: base64
          contentMediaType: image/png
        subject:
          type: string
          contentEncoding: base64
          contentMediaType: image/png
    CompreFaceBase64:
      type: object
      description: The same in base64.
      properties:
        file:
          type:
          - string
          - 'null'
        source_image:
          type:
          - string
          - 'null'
        target_image:
          type:
          - string
          - 'null'
    CompreFaceBox:
      type: object
      required:
      - probability
      - x_min
      - y_min
      - x_max
      - y_max
      properties:
        probability:
          type: number
          format: float
        x_min:
          type: integer
          format: int32
        y_min:
          type: integer
          format: int32
        x_max:
          type: integer
          format: int32
        y_max:
          type: integer
          format: int32
    CompreFaceDeleted:
      type: object
      required:
      - deleted
      properties:
        deleted:
          type: integer
          format: int64
          minimum: 0
    CompreFaceError:
      type: object
      description: An error, as CompreFace words it.
      required:
      - message
      - code
      properties:
        message:
          type: string
        code:
          type: integer
          format: int32
          description: 28 means that the image shows no face.
          minimum: 0
    CompreFaceFace:
      type: object
      description: One face. Which of the other fields it has depends on the route and the options.
      required:
      - box
      properties:
        box:
          $ref: '#/components/schemas/CompreFaceBox'
        landmarks:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              format: int32
        subjects:
          type: array
          items:
            $ref: '#/components/schemas/CompreFaceSimilarity'
        subject:
          type:
          - string
          - 'null'
        similarity:
          type:
          - number
          - 'null'
          format: double
        execution_time:
          type:
          - object
          - 'null'
          description: The whole request's milliseconds, under `detector`.
    CompreFaceForm:
      type: object
      description: '`file`, or for a verification the other two.'
      properties:
        file:
          $ref: '#/components/schemas/File'
        source_image:
          $ref: '#/components/schemas/File'
        target_image:
          $ref: '#/components/schemas/File'
    CompreFaceImage:
      type: object
      required:
      - image_id
      - subject
      properties:
        image_id:
          type: string
          format: uuid
        subject:
          type: string
    CompreFaceImages:
      type: object
      required:
      - faces
      - page_number
      - page_size
      - total_pages
      - total_elements
      properties:
        faces:
          type: array
          items:
            $ref: '#/components/schemas/CompreFaceImage'
        page_number:
          type: integer
          format: int32
          minimum: 0
        page_size:
          type: integer
          format: int32
          minimum: 0
        total_pages:
          type: integer
          format: int64
          minimum: 0
        total_elements:
          type: integer
          format: int64
          minimum: 0
    CompreFacePair:
      type: object
      required:
      - source_image_face
      - face_matches
      properties:
        source_image_face:
          $ref: '#/components/schemas/CompreFaceFace'
        face_matches:
          type: array
          items:
            $ref: '#/components/schemas/CompreFaceFace'
    CompreFaceResults_CompreFaceFace:
      type: object
      required:
      - result
      properties:
        result:
          type: array
          items:
            type: object
            description: One face. Which of the other fields it has depends on the route and the options.
            required:
            - box
            properties:
              box:
                $ref: '#/components/schemas/CompreFaceBox'
              landmarks:
                type:
                - array
                - 'null'
                items:
                  type: array
                  items:
                    type: integer
                    format: int32
              subjects:
                type: array
                items:
                  $ref: '#/components/schemas/CompreFaceSimilarity'
              subject:
                type:
                - string
                - 'null'
              similarity:
                type:
                - number
                - 'null'
                format: double
              execution_time:
                type:
                - object
                - 'null'
                description: The whole request's milliseconds, under `detector`.
        plugins_versions:
          type:
          - object
          - 'null'
    CompreFaceResults_CompreFacePair:
      type: object
      required:
      - result
      properties:
        result:
          type: array
          items:
            type: object
            required:
            - source_image_face
            - face_matches
            properties:
              source_image_face:
                $ref: '#/components/schemas/CompreFaceFace'
              face_matches:
                type: array
                items:
                  $ref: '#/components/schemas/CompreFaceFace'
        plugins_versions:
          type:
          - object
          - 'null'
    CompreFaceSimilarity:
      type: object
      required:
      - subject
      - similarity
      properties:
        subject:
          type: string
        similarity:
          type: number
          format: double
          description: At least 0.9 for a match, and otherwise under 0.4.
    CompreFaceSubject:
      type: object
      required:
      - subject
      properties:
        subject:
          type: string
          example: alice
    CompreFaceSubjects:
      type: object
      required:
      - subjects
      properties:
        subjects:
          type: array
          items:
            type: string
    CompreFaceUpdated:
      type: object
      required:
      - updated
      properties:
        updated:
          type: boolean
    Compression:
      type: string
      description: How the span of a patch's images is reduced.
      enum:
      - karcher
      - svd
      - none
    CompressionReport:
      type: object
      description: How a set was compressed.
      required:
      - compression
      - rank
      - iterations
      - converged
      properties:
        compression:
          $ref: '#/components/schemas/Compression'
          description: The method used. It is `svd` where the recipe asks for `karcher` but the set has fewer than twice `rank` images.
        rank:
          type: integer
          description: The highest rank of any patch's subspace.
          minimum: 0
        iterations:
          type: integer
          description: The most steps that any patch's Karcher mean took.
          minimum: 0
        converged:
          type: boolean
          description: Whether every Karcher mean settled within its steps.
    CoverModel:
      type: object
      description: For each part of the face that things are worn on, how to tell that it is covered.
      required:
      - typical_likeness
      - side
      - eyes
      - lower
      - upper
      - eyes_alone
      properties:
        typical_likeness:
          type: array
          items:
            type: number
            format: double
          description: The cosine between a bare face and the average face, in each of nine zones by rows.
          maxItems: 9
          minItems: 9
        side:
          $ref: '#/components/schemas/CoverWeights'
          description: The left or the right half.
        eyes:
          $ref: '#/components/schemas/CoverWeights'
          description: The eyes and the cheeks, as under glasses.
        lower:
          $ref: '#/components/schemas/CoverWeights'
          description: All below the eyes, as under a mask or a scarf.
        upper:
          $ref: '#/components/schemas/CoverWeights'
          description: All above the mouth.
        eyes_alone:
          type: array
          items:
            type: number
            format: double
          description: In place of the eyes' `shared` when nothing else shows, as over a mask.
          maxItems: 18
          minItems: 18
      additionalProperties: false
    CoverWeights:
      type: object
      description: The weight of each cue in two log odds (logistic regression).
      required:
      - on_probe
      - shared
      properties:
        on_probe:
          type: array
          items:
            type: number
            format: double
          description: That the probe alone wears a cover there, which would hide a match.
          maxItems: 18
          minItems: 18
        shared:
          type: array
          items:
            type: number
            format: double
          description: That the probe and the subject wear the same cover there, which would fake one.
          maxItems: 18
          minItems: 18
      additionalProperties: false
    DescribedImage:
      type: object
      required:
      - data
      properties:
        data:
          type: string
          description: Base64. It may have a data-URI prefix and line breaks.
        eyes:
          oneOf:
          - $ref: '#/components/schemas/Eyes'
          - type: 'null'
        face:
          oneOf:
          - $ref: '#/components/schemas/FaceChoice'
          - type: 'null'
        name:
          type:
          - string
          - 'null'
          description: Repeated in the reply.
      additionalProperties: false
    Description:
      type: object
      description: What a program needs to follow a face from frame to frame. It says nothing of any gallery.
      required:
      - embedding
      - liveness
      properties:
        embedding:
          type: array
          items:
            type: number
            format: float
          description: The network's 128 values.
        liveness:
          $ref: '#/components/schemas/LivenessVerdict'
    Detection:
      type: object
      description: A face in an image. Its box and landmarks lie inside the image.
      required:
      - box
      - landmarks
      - score
      properties:
        box:
          $ref: '#/components/schemas/FaceBox'
          description: Hairline to chin.
        landmarks:
          $ref: '#/components/schemas/Landmarks'
          description: The eyes, the tip of the nose and the corners of the mouth.
        score:
          type: number
          format: float
          description: How sure the detector is, from 0 to 1; 0 for a face that was placed by its set alone.
    Detections:
      type: object
      required:
      - images
      properties:
        images:
          type: array
          items:
            $ref: '#/components/schemas/ImageFaces'
    Duplicate:
      type: object
      description: Another subject who is likely the same person.
      required:
      - subject
      - confidence
      properties:
        subject:
          type: string
          example: alice-smith
        confidence:
          type: number
          format: double
          example: 0.9999
    DuplicatePage:
      type: object
      required:
      - duplicates
      - next_cursor
      properties:
        duplicates:
          type: array
          items:
            $ref: '#/components/schemas/DuplicatePair'
          description: Each pair comes once, on the page of its first subject. A page may be empty and still have a next one.
        next_cursor:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, or null on the last.
    DuplicatePair:
      type: object
      required:
      - subjects
      - confidence
      properties:
        subjects:
          type: array
          items:
            type: string
          example:
          - alice
          - alice-smith
          maxItems: 2
          minItems: 2
        confidence:
          type: number
          format: double
          example: 0.9999
    EmbeddingCalibration:
      type: object
      description: |-
        A model of the cosine between two strangers' embeddings.

        Its terms are 1 and the product of the two sets' faintness, since the network draws faces that it sees poorly
        towards each other. Faintness is 0 from a strength of 12.5, and 1 at 8.5.
      required:
      - mean
      - spread
      - doubt
      properties:
        mean:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the mean.
          maxItems: 2
          minItems: 2
        spread:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the logarithm of the standard deviation.
          maxItems: 2
          minItems: 2
        doubt:
          type: number
          format: double
          description: How many standard deviations the mean may be off at one site, before a gallery corrects it.
      additionalProperties: false
    EmbeddingSettings:
      type: object
      description: How a set's embeddings become a subspace, and how near strangers come in it.
      properties:
        rank:
          type: integer
          description: The most dimensions in a template's subspace and in a probe's. More bring strangers nearer.
          default: 1
          minimum: 0
        compression:
          $ref: '#/components/schemas/Compression'
          description: '`svd` or `karcher`.'
          default: svd
        calibration:
          $ref: '#/components/schemas/EmbeddingCalibration'
          description: How near strangers come.
          default:
            doubt: 0.91
            mean:
            - 0.01
            - 0.146
            spread:
            - -2.357
            - 0.318
      additionalProperties: false
    Enrolment:
      allOf:
      - $ref: '#/components/schemas/Subject'
      - type: object
        required:
        - created
        - images
        - duplicates
        properties:
          created:
            type: boolean
            description: Whether the subject is new.
          images:
            type: array
            items:
              $ref: '#/components/schemas/ImageOutcome'
          duplicates:
            type: array
            items:
              $ref: '#/components/schemas/Duplicate'
            description: The other subjects that these images already match. One person may be enrolled twice.
      description: The subject after an enrolment, and what became of each image.
    Explanation:
      type: object
      description: Why a probe is as near to a subject as it is.
      required:
      - features
      - patches
      - images
      properties:
        features:
          type: object
          description: Each feature that both have. The confidences are those of a comparison with no gallery.
          additionalProperties:
            $ref: '#/components/schemas/FeatureScore'
          propertyNames:
            type: string
        patches:
          type: array
          items:
            $ref: '#/components/schemas/ClosestPair'
          description: Each patch that the probe and the subject both show, in the recipe's order.
        images:
          type: array
          items:
            $ref: '#/components/schemas/ImageOutcome'
          description: The probe's images.
    Eyes:
      type: array
      items:
        type: array
        items:
          type: number
          format: float
      description: The centres of both eyes, as `[[x, y], [x, y]]` in pixels of the upright image, in either order.
      example:
      - - 271.5
        - 204.0
      - - 368.0
        - 206.5
    FaceBox:
      type: array
      items:
        type: number
        format: float
      description: '`[x, y, width, height]` in pixels of the upright image.'
      example:
      - 228.0
      - 121.5
      - 184.0
      - 247.5
    FaceChoice:
      oneOf:
      - type: integer
        description: Its place among the image's faces from left to right, from 0.
        minimum: 0
      - $ref: '#/components/schemas/FaceBox'
        description: A box around it, or inside it.
      description: The face that the caller means.
    FailedSubject:
      type: object
      description: A subject that cannot be rebuilt or exported.
      required:
      - subject
      - reason
      properties:
        subject:
          type: string
          example: alice
        reason:
          $ref: '#/components/schemas/Reason'
    FalseMatchRate:
      type: object
      description: The shares of strangers' attempts that may end in a match.
      properties:
        identify:
          type: number
          format: double
          description: Per search of the whole gallery, whatever its size.
          default: 0.01
        verify:
          type: number
          format: double
          description: Per comparison with one subject.
          default: 0.001
      additionalProperties: false
    Feature:
      type: string
      description: A kind of subspace that a template holds. Each is calibrated by itself, and the decision weighs both.
      enum:
      - embedding
      - patches
    FeatureScore:
      type: object
      description: How near a probe is to one subject in one feature.
      required:
      - angle
      - confidence
      properties:
        angle:
          type: number
          format: double
          description: The minimal principal angle in radians; for the patches, their mean.
          example: 0.72
        confidence:
          type: number
          format: double
          description: The confidence that this feature would give alone.
          example: 0.99
    File:
      type: string
      format: binary
    Gallery:
      type: object
      description: A gallery and the recipe that all its subjects share.
      required:
      - name
      - subjects
      - recipe
      - upgrade
      properties:
        name:
          type: string
          example: lab
        subjects:
          type: integer
          description: How many subjects it holds.
          minimum: 0
        recipe:
          $ref: '#/components/schemas/Recipe'
        upgrade:
          type:
          - string
          - 'null'
          description: How to upgrade it, if it is for photos and was made before they had an embedding. Otherwise null.
    GalleryList:
      type: object
      required:
      - galleries
      - unreadable
      properties:
        galleries:
          type: array
          items:
            $ref: '#/components/schemas/Gallery'
        unreadable:
          type: array
          items:
            $ref: '#/components/schemas/UnreadableGallery'
          description: Those that are out of use.
    Identification:
      type: object
      description: Who a probe set is, if anyone, and the likeliest subjects.
      required:
      - match
      - candidates
      - images
      properties:
        match:
          type:
          - string
          - 'null'
          description: The matched subject, or null. A first candidate is not a match unless it is named here.
          example: alice
        candidates:
          type: array
          items:
            $ref: '#/components/schemas/Candidate'
          description: Surest first. A `match` key gets only the matched subject.
        liveness:
          $ref: '#/components/schemas/Liveness'
          description: Left out for aligned crops.
        damaged:
          type: array
          items:
            type: string
          description: Subjects that the search had to pass over, because their stored data is damaged. Not for a `match` key.
        images:
          type: array
          items:
            $ref: '#/components/schemas/ImageOutcome'
    Image:
      oneOf:
      - type: string
      - $ref: '#/components/schemas/DescribedImage'
      description: An image file in base64, alone or with what is known of it.
    ImageFaces:
      type: object
      description: The faces in one image.
      required:
      - index
      - faces
      properties:
        index:
          type: integer
          description: Its place in the request, from 0.
          minimum: 0
        name:
          type: string
          description: The file name, if the request gave one.
          example: door.jpg
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Detection'
          description: From left to right, as `face` counts them.
        descriptions:
          type: array
          items:
            oneOf:
            - $ref: '#/components/schemas/Description'
            - type: 'null'
          description: One for each of `faces`, if the request asked to `describe` them. Null for a face that is too small.
        reason:
          $ref: '#/components/schemas/Reason'
          description: Present if the file could not be read.
    ImageList:
      type: object
      required:
      - images
      properties:
        images:
          type: array
          items:
            $ref: '#/components/schemas/StoredImage'
    ImageOutcome:
      type: object
      description: What became of one image.
      required:
      - index
      - status
      properties:
        index:
          type: integer
          description: Its place in the set, from 0.
          minimum: 0
        name:
          type: string
          description: The file name, if the request gave one; then `/PATH` for a zip's entry and `#N` for an animation's frame.
          example: left-light.png
        status:
          $ref: '#/components/schemas/ImageStatus'
        id:
          type: string
          description: The id of its sample, which never changes. Two faces of one photo have two ids.
          example: 5d41402abc4b2a76b9719d911017c592
        eyes:
          $ref: '#/components/schemas/Eyes'
          description: The eyes that the face was registered by, in the image's pixels.
        placement:
          $ref: '#/components/schemas/Placement'
        face:
          $ref: '#/components/schemas/Detection'
        registration_error:
          type: number
          format: float
          description: How far the landmarks are likely to be off, as a share of the distance between the eyes.
        several:
          $ref: '#/components/schemas/Several'
        reason:
          $ref: '#/components/schemas/Reason'
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Detection'
          description: The faces to choose from, left to right, when it is unclear which is meant.
    ImageStatus:
      type: string
      enum:
      - used
      - repeated
      - refused
    Key:
      type: object
      description: A key, without its secret.
      required:
      - name
      - role
      - galleries
      - requests_per_minute
      - created_at
      properties:
        name:
          type: string
          example: front-door
        role:
          $ref: '#/components/schemas/Role'
        galleries:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Null for all.
        requests_per_minute:
          type: integer
          format: int64
          minimum: 1
        created_at:
          type: string
          format: date-time
    KeyList:
      type: object
      required:
      - keys
      properties:
        keys:
          type: array
          items:
            $ref: '#/components/schemas/Key'
    KeyRequest:
      type: object
      description: What a key may do.
      required:
      - name
      - role
      properties:
        name:
          type: string
          description: Stands for the key in the audit trail.
          example: front-door
          maxLength: 128
          minLength: 1
        role:
          $ref: '#/components/schemas/Role'
        galleries:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The only galleries that it reaches, which need not exist yet. All by default.
          example:
          - lab
        requests_per_minute:
          type:
          - integer
          - 'null'
          format: int64
          description: On each replica. 6,000 by default.
          maximum: 4294967295
          minimum: 1
      additionalProperties: false
    Landmarks:
      type: object
      description: Points as `[x, y]` in pixels of the upright image. Left and right are the viewer's, with the face upright.
      required:
      - left_eye
      - right_eye
      - nose
      - left_mouth
      - right_mouth
      properties:
        left_eye:
          type: array
          items:
            type: number
            format: float
          description: The centre of the left eye.
        right_eye:
          type: array
          items:
            type: number
            format: float
          description: The centre of the right eye.
        nose:
          type: array
          items:
            type: number
            format: float
          description: The tip of the nose.
        left_mouth:
          type: array
          items:
            type: number
            format: float
          description: The left corner of the mouth.
        right_mouth:
          type: array
          items:
            type: number
            format: float
          description: The right corner of the mouth.
    Layer:
      type: object
      description: One view of the frame. Every patch has a subspace in every layer, and its angles are averaged.
      required:
      - normalisation
      - size
      properties:
        normalisation:
          $ref: '#/components/schemas/Normalisation'
          description: What the values are.
        size:
          type: array
          items:
            type: integer
            minimum: 0
          description: The width and height that the frame is scaled to first.
        spacing:
          type: integer
          description: One pixel in this many is kept, each way.
          minimum: 0
        weight:
          type: number
          format: double
          description: The layer's part in a patch's angle, relative to the other layers.
        shift:
          $ref: '#/components/schemas/Shift'
          description: How far a probe may be moved to meet a template. None by default.
      additionalProperties: false
    LightWeights:
      type: object
      description: |-
        Strangers look alike when their shadows fall alike, most of all against a template of one image.

        The terms are `l` and `l · (1 − t / ln 4)`, where `l` runs from 0 for opposite lights to 1 for the same light.
      required:
      - mean
      - spread
      properties:
        mean:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the mean.
          maxItems: 2
          minItems: 2
        spread:
          type: array
          items:
            type: number
            format: double
          description: The weight of each term in the logarithm of the standard deviation.
          maxItems: 2
          minItems: 2
      additionalProperties: false
    Liveness:
      type: object
      description: Whether a probe shows a live face.
      required:
      - verdict
      - refused
      properties:
        verdict:
          $ref: '#/components/schemas/LivenessVerdict'
        refused:
          type: boolean
          description: Whether the verdict rules out a match.
        score:
          type: number
          format: float
          description: The median of the images' scores, from 0 for a picture to 1 for a live face. Not for a `match` key.
          example: 0.98
        reason:
          $ref: '#/components/schemas/LivenessReason'
    LivenessPolicy:
      type: string
      description: Which probes may match, by whether they show a live face. Each is stricter than the one before.
      enum:
      - off
      - refuse-fakes
      - require-live
    LivenessReason:
      type: string
      description: Why the verdict is `unknown`.
      enum:
      - grey
      - cropped
      - unclear
      - off
    LivenessVerdict:
      type: string
      enum:
      - live
      - fake
      - unknown
    Metadata:
      type: object
      description: Any JSON object of up to 16 KiB.
    Metric:
      type: string
      description: A way to turn principal angles into one distance.
      enum:
      - minimal-angle
      - arc-length
      - fubini-study
      - projection-f
      - chordal-frobenius
      - subspace
    Model:
      type: string
      description: A pretrained network.
      enum:
      - detector
      - embedder
      - liveness
    ModelList:
      type: object
      required:
      - models
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelStatus'
    ModelState:
      type: string
      enum:
      - ready
      - loading
      - missing
    ModelStatus:
      type: object
      description: Whether the server has one of its models.
      required:
      - name
      - file
      - state
      - remedy
      properties:
        name:
          $ref: '#/components/schemas/Model'
        file:
          type: string
          example: face_detection_yunet_2023mar.onnx
        state:
          $ref: '#/components/schemas/ModelState'
        remedy:
          type:
          - string
          - 'null'
          description: What to do about a missing one.
    NewKey:
      allOf:
      - $ref: '#/components/schemas/Key'
      - type: object
        required:
        - key
        properties:
          key:
            type: string
            description: 'The secret to send as `Authorization: Bearer KEY`. It is shown this once.'
    Normalisation:
      type: string
      description: How grey levels become the values that are compared.
      enum:
      - none
      - contrast
      - edges
    PairForm:
      type: object
      description: Two sets to compare.
      required:
      - reference
      - probe
      properties:
        reference:
          type: array
          items:
            $ref: '#/components/schemas/File'
          description: 'Treated as an enrolment is: the larger set belongs here.'
        probe:
          type: array
          items:
            $ref: '#/components/schemas/File'
        reference_eyes:
          type: array
          items:
            type: string
          description: As `eyes` in an enrolment.
        probe_eyes:
          type: array
          items:
            type: string
        reference_face:
          type: array
          items:
            type: string
          description: As `face` in an enrolment.
        probe_face:
          type: array
          items:
            type: string
        recipe:
          type: string
          description: A gallery's recipe, as JSON.
          example: '{"alignment": "aligned"}'
    PairJson:
      type: object
      description: Two sets to compare.
      required:
      - reference
      - probe
      properties:
        reference:
          type: array
          items:
            $ref: '#/components/schemas/Image'
          description: 'Treated as an enrolment is: the larger set belongs here.'
        probe:
          type: array
          items:
            $ref: '#/components/schemas/Image'
        recipe:
          $ref: '#/components/schemas/RecipeRequest'
      additionalProperties: false
      example:
        probe:
        - iVBORw0KGgo...
        recipe:
          alignment: aligned
        reference:
        - iVBORw0KGgo...
    Patch:
      type: object
      description: A named region of the frame.
      required:
      - name
      - rectangles
      properties:
        name:
          type: string
          description: Lower-case letters, digits and hyphens.
        rectangles:
          type: array
          items:
            type: array
            items:
              type: integer
              minimum: 0
          description: '`[x, y, width, height]` in frame pixels. The patch is their union, so any mask can be written.'
        collapse:
          type:
          - integer
          - 'null'
          description: 'Patch collapsing: squares of this many pixels a side are replaced by their means.'
          minimum: 0
        sample:
          oneOf:
          - $ref: '#/components/schemas/Sample'
            description: Keeps a seeded random choice of the pixels.
          - type: 'null'
      additionalProperties: false
    PatchChoice:
      oneOf:
      - type: string
        description: The preset's patch of this name.
      - $ref: '#/components/schemas/Patch'
        description: A region of your own.
      description: One patch of a request.
    Person:
      type: object
      required:
      - match
      - candidates
      - liveness
      - faces
      properties:
        match:
          type:
          - string
          - 'null'
          description: The matched subject, or null.
          example: alice
        candidates:
          type: array
          items:
            $ref: '#/components/schemas/Candidate'
          description: Surest first. Their confidence allows for every person of the request. A `match` key gets only the match.
        liveness:
          $ref: '#/components/schemas/Liveness'
        reason:
          $ref: '#/components/schemas/Reason'
          description: Present if their faces are too small or too unclear to search with.
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Appearance'
          description: At most one in each image.
    Placement:
      type: string
      description: What placed a frame in its image.
      enum:
      - aligned
      - given-eyes
      - detector
      - set
    Preset:
      type: string
      description: A named recipe.
      enum:
      - default
      - paper
    Problem:
      type: object
      description: An error, as in RFC 9457.
      required:
      - title
      - status
      - code
      - detail
      properties:
        title:
          type: string
          example: Not Found
        status:
          type: integer
          format: int32
          example: 404
          minimum: 0
        code:
          type: string
          description: Stable, for programs.
          example: subject-not-found
        detail:
          type: string
          example: there is no subject `alice` in this gallery
        images:
          type: array
          items:
            $ref: '#/components/schemas/ImageOutcome'
          description: What became of each image, when a set is the cause.
        subjects:
          type: array
          items:
            $ref: '#/components/schemas/FailedSubject'
          description: The subjects that kept a gallery from being rebuilt or exported.
    Quality:
      type: object
      description: The grade of a subject's images.
      required:
      - images
      - light_variation
      - registration_error
      - covered
      - advice
      properties:
        images:
          type: integer
          description: How many distinct images were usable.
          minimum: 0
        light_variation:
          type: number
          format: float
          description: How far the shading varies between them, in degrees. One fixed light gives under 6, and a lamp carried around the face over 15.
          example: 24.5
        registration_error:
          type: number
          format: float
          description: How far apart two frames typically lie, as a share of the distance between the eyes.
          example: 0.01
        covered:
          type: array
          items:
            type: string
          description: The patches that were covered, and so cannot be compared.
        weak:
          type: boolean
          description: Whether the person is unlikely to be recognised from these images. `advice` says what to do.
        advice:
          type: string
          description: What to capture next, in a sentence.
          example: This set is good as it is.
    Reason:
      type: object
      description: Why an image was left out.
      required:
      - code
      - detail
      properties:
        code:
          type: string
          description: Stable, for programs.
          example: empty
        detail:
          type: string
    RebuildRequest:
      type: object
      properties:
        into:
          type: string
          description: The new gallery's name. A gallery that has it must be empty. Give this or `in_place`.
          maxLength: 128
          minLength: 1
        in_place:
          type: boolean
          description: Let the new gallery take this one's name and place. With no `recipe` it keeps its own, upgraded if it is old.
        recipe:
          $ref: '#/components/schemas/RecipeRequest'
          description: A preset plus overrides. `alignment` and `false_match_rate` are the source's unless given.
        skip_failed:
          type: boolean
          description: Leave out the subjects that cannot be rebuilt, rather than make no gallery. Not with `in_place`.
      additionalProperties: false
      example:
        into: cheek
        recipe:
          patches:
          - left-cheek
    Rebuilt:
      type: object
      required:
      - gallery
      - skipped
      properties:
        gallery:
          $ref: '#/components/schemas/Gallery'
        skipped:
          type: array
          items:
            $ref: '#/components/schemas/FailedSubject'
          description: The subjects left out under `skip_failed`.
    Recipe:
      type: object
      description: |-
        How a gallery turns images into templates and compares them. It is stored whole with the gallery,
        so a change of defaults never changes it.
      required:
      - version
      - alignment
      - frame
      - layers
      - patches
      - embedding
      - compression
      - rank
      - splits
      - bits
      - metric
      - false_match_rate
      - liveness
      - skip_covered
      - keep_frames
      properties:
        version:
          type: integer
          format: int32
          description: Which release's presets it came from. A recipe that was stored without one is of version 1.
          minimum: 0
        alignment:
          $ref: '#/components/schemas/Alignment'
          description: How images become face frames.
        frame:
          type: array
          items:
            type: integer
            minimum: 0
          description: The face frame's width and height in pixels, 7:8.
        layers:
          type: array
          items:
            $ref: '#/components/schemas/Layer'
          description: The normalised views of the frame.
        patches:
          type: array
          items:
            $ref: '#/components/schemas/Patch'
          description: The regions that are compared.
        embedding:
          oneOf:
          - $ref: '#/components/schemas/EmbeddingSettings'
            description: The learned embedding that is compared beside the patches; null for none.
          - type: 'null'
        compression:
          $ref: '#/components/schemas/Compression'
          description: How a patch's span is cut down to `rank`.
        rank:
          type: integer
          description: The most dimensions in a stored subspace.
          minimum: 0
        splits:
          type: integer
          description: How many random halvings Karcher compression averages.
          minimum: 0
        probe_rank:
          type:
          - integer
          - 'null'
          description: The most dimensions in a probe's subspace; null keeps every image.
          minimum: 0
        bits:
          type: integer
          format: int32
          description: 'Bits to a stored value: 8 or 16.'
          minimum: 0
        metric:
          $ref: '#/components/schemas/Metric'
          description: How a patch's angles become its distance.
        angles:
          type:
          - integer
          - 'null'
          description: How many of the smallest angles the metric sees; null for all.
          minimum: 0
        false_match_rate:
          $ref: '#/components/schemas/FalseMatchRate'
          description: How often a stranger may be matched.
        liveness:
          $ref: '#/components/schemas/LivenessPolicy'
          description: Which probes may match. A recipe that was stored without this has the usual one of its kind.
        calibration:
          oneOf:
          - $ref: '#/components/schemas/Calibration'
            description: How near strangers come under this recipe. A gallery fits one on synthetic people if it has none.
          - type: 'null'
        skip_covered:
          type: boolean
          description: Whether patches that are masked, blown out or black are found and left out.
        keep_frames:
          type: boolean
          description: Whether each image's sample is stored, so that images can be added and the gallery rebuilt.
      additionalProperties: false
    RecipeRequest:
      type: object
      description: A preset and the settings that differ from it. A whole recipe is a valid request too.
      properties:
        version:
          type:
          - integer
          - 'null'
          format: int32
          description: 'Which release''s presets are meant: the newest by default, or that of the gallery if it has subjects.'
          default: null
          minimum: 0
        preset:
          $ref: '#/components/schemas/Preset'
          description: The recipe to start from.
          default: default
        alignment:
          $ref: '#/components/schemas/Alignment'
          description: How images become face frames.
          default: detect
        frame:
          type:
          - array
          - 'null'
          items:
            type: integer
            minimum: 0
          description: The frame's width and height, 7:8. The preset's patches and layers are scaled along.
          default: null
        layers:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Layer'
          description: The normalised views of the frame.
          default: null
        patches:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PatchChoice'
          description: The preset's patches by name, and any of your own.
          default: null
        embedding:
          oneOf:
          - $ref: '#/components/schemas/EmbeddingSettings'
            description: 'The learned embedding: `{}` for the usual one, and null for none. The default preset has it for photos.'
          - type: 'null'
          default: null
        compression:
          oneOf:
          - $ref: '#/components/schemas/Compression'
            description: How a patch's span is cut down to `rank`.
          - type: 'null'
          default: null
        rank:
          type:
          - integer
          - 'null'
          description: The most dimensions in a stored subspace.
          default: null
          minimum: 0
        splits:
          type:
          - integer
          - 'null'
          description: How many random halvings Karcher compression averages.
          default: null
          minimum: 0
        probe_rank:
          type:
          - integer
          - 'null'
          description: The most dimensions in a probe's subspace; null keeps every image.
          default: null
          minimum: 0
        bits:
          type:
          - integer
          - 'null'
          format: int32
          description: 'Bits to a stored value: 8 or 16.'
          default: null
          minimum: 0
        metric:
          oneOf:
          - $ref: '#/components/schemas/Metric'
            description: How a patch's angles become its distance.
          - type: 'null'
          default: null
        angles:
          type:
          - integer
          - 'null'
          description: How many of the smallest angles the metric sees.
          default: null
          minimum: 0
        false_match_rate:
          oneOf:
          - $ref: '#/components/schemas/FalseMatchRate'
            description: How often a stranger may be matched.
          - type: 'null'
          default: null
        liveness:
          oneOf:
          - $ref: '#/components/schemas/LivenessPolicy'
            description: Which probes may match. Photo galleries have `refuse-fakes`, and aligned ones and the `paper` preset `off`.
          - type: 'null'
          default: null
        calibration:
          oneOf:
          - $ref: '#/components/schemas/Calibration'
            description: A calibration from `facespan eval --calibrate`.
          - type: 'null'
          default: null
        skip_covered:
          type:
          - boolean
          - 'null'
          description: Whether covered patches are found and left out.
          default: null
        keep_frames:
          type:
          - boolean
          - 'null'
          description: Whether each image's sample is stored.
          default: null
      additionalProperties: false
      example:
        alignment: aligned
        preset: default
        rank: 4
    Recognition:
      type: object
      description: Everyone in some images.
      required:
      - people
      - images
      properties:
        people:
          type: array
          items:
            $ref: '#/components/schemas/Person'
          description: Strangers too, in the order that they first appear, from left to right.
        damaged:
          type: array
          items:
            type: string
          description: Subjects that the searches had to pass over, because their stored data is damaged. Not for a `match` key.
        images:
          type: array
          items:
            $ref: '#/components/schemas/ImageFaces'
    RenameRequest:
      type: object
      required:
      - to
      properties:
        to:
          type: string
          description: The new id.
          example: alice-smith
          maxLength: 128
          minLength: 1
        merge:
          type: boolean
          description: If `to` is taken, join this subject to that one. All its images must show the same person.
        skip_check:
          type: boolean
          description: Merge without that check. It needs an admin key, and is audited.
      additionalProperties: false
    Role:
      type: string
      description: Each role may do all that those before it may.
      enum:
      - match
      - enrol
      - admin
    Sample:
      type: object
      description: A random choice of pixels, the same for every image.
      required:
      - pixels
      properties:
        pixels:
          type: integer
          description: How many to keep.
          minimum: 0
        seed:
          type: integer
          format: int64
          description: Which ones.
          minimum: 0
      additionalProperties: false
    Score:
      type: object
      description: How near a probe is to one subject.
      required:
      - distance
      - features
      - patches
      - confidence
      properties:
        distance:
          type: number
          format: double
          description: 'The mean over the features used of the metric: by default the minimal principal angle, in radians.'
          example: 0.41
        features:
          type: object
          description: 'Each feature that the probe and the subject both have: `embedding` and `patches`.'
          additionalProperties:
            $ref: '#/components/schemas/FeatureScore'
          propertyNames:
            type: string
        patches:
          type: object
          description: The minimal principal angle of each patch used, in radians.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
          example:
            left-eye: 0.38
            lips: 0.41
            nose: 0.44
        confidence:
          type: number
          format: double
          description: 'From 0 to 1: how unlikely a stranger is to come this near.'
          example: 0.99
    Selection:
      type: string
      description: Why one of several faces was taken.
      enum:
      - chosen
      - dominant
      - followed
    SetComparison:
      allOf:
      - $ref: '#/components/schemas/Verification'
      - type: object
        required:
        - reference_images
        properties:
          reference_images:
            type: array
            items:
              $ref: '#/components/schemas/ImageOutcome'
      description: Whether two sets are one person.
    SetForm:
      type: object
      description: One set of images of one person.
      required:
      - images
      properties:
        images:
          type: array
          items:
            $ref: '#/components/schemas/File'
          description: Every file part is an image, a zip of images or an animation, whatever its field or file name.
        eyes:
          type: array
          items:
            type: string
          description: '`[[x, y], [x, y]]` or `null`: one field for each file, in order, or one for them all.'
        face:
          type: array
          items:
            type: string
          description: |-
            Which of several faces is meant, given as `eyes` is: an index from 0, left to right,
            `[x, y, width, height]` or `null`.
    SetJson:
      type: object
      description: One set of images of one person.
      required:
      - images
      properties:
        images:
          type: array
          items:
            $ref: '#/components/schemas/Image'
      additionalProperties: false
      example:
        images:
        - iVBORw0KGgo...
        - data: data:image/jpeg;base64,/9j/4AAQ...
          eyes:
          - - 268
            - 214
          - - 371
            - 211
    Several:
      type: object
      description: How one of an image's faces came to be taken.
      required:
      - faces
      - selection
      properties:
        faces:
          type: integer
          description: How many were seen.
          minimum: 0
        selection:
          $ref: '#/components/schemas/Selection'
          description: Why this one.
    Shift:
      type: object
      description: 'The shift search: the face moves as a whole, and each patch may move further at a price.'
      properties:
        steps:
          type: integer
          description: The most steps in each direction.
          default: 0
          minimum: 0
        pixels:
          type: integer
          description: The layer's pixels to a step.
          default: 1
          minimum: 0
        price:
          type: number
          format: float
          description: Radians that a patch must gain for each squared step away from the face's shift.
          default: 0.05000000074505806
      additionalProperties: false
    StoredImage:
      type: object
      description: One image of a subject.
      required:
      - id
      - index
      properties:
        id:
          type: string
          description: It never changes.
          example: 5d41402abc4b2a76b9719d911017c592
        index:
          type: integer
          description: Its place in the order of enrolment, from 0.
          minimum: 0
    Subject:
      type: object
      description: An enrolled person.
      required:
      - subject
      - image_count
      - template
      - quality
      - metadata
      - created_at
      - updated_at
      properties:
        subject:
          type: string
          example: alice
        image_count:
          type: integer
          format: int64
          description: How many distinct images the template was made from.
          minimum: 0
        template:
          $ref: '#/components/schemas/CompressionReport'
        quality:
          $ref: '#/components/schemas/Quality'
        metadata:
          $ref: '#/components/schemas/Metadata'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
    SubjectPage:
      type: object
      required:
      - subjects
      - next_cursor
      properties:
        subjects:
          type: array
          items:
            $ref: '#/components/schemas/Subject'
        next_cursor:
          type:
          - string
          - 'null'
          description: The `cursor` of the next page, or null on the last.
        damaged:
          type: array
          items:
            type: string
          description: The ids on this page whose records cannot be read.
    SubjectPatch:
      type: object
      required:
      - metadata
      properties:
        metadata:
          $ref: '#/components/schemas/Metadata'
          description: Replaces the subject's metadata whole.
      additionalProperties: false
    UnreadableGallery:
      type: object
      description: A gallery whose stored recipe cannot be read. It can only be erased.
      required:
      - name
      - cause
      properties:
        name:
          type: string
          example: lab
        cause:
          type: string
    Verification:
      allOf:
      - oneOf:
        - $ref: '#/components/schemas/Score'
          description: Left out when a `match` key misses, since following the angles would lead it to a face that matches.
        - type: 'null'
      - type: object
        required:
        - match
        - images
        properties:
          match:
            type: boolean
          liveness:
            $ref: '#/components/schemas/Liveness'
            description: Left out for aligned crops.
          images:
            type: array
            items:
              $ref: '#/components/schemas/ImageOutcome'
            description: The probe's images.
      description: Whether a probe set is one given person.
  securitySchemes:
    key:
      type: http
      scheme: bearer
    x-api-key:
      type: apiKey
      in: header
      name: x-api-key
tags:
- name: galleries
  description: A gallery holds subjects that share one recipe.
- name: subjects
  description: A subject is one person's enrolled images.
- name: matching
  description: Distances are in radians by default; smaller is nearer.
- name: pictures
  description: What is stored of a subject, as PNG files.
- name: access
  description: API keys, and the trail of what they did.
- name: compreface
  description: CompreFace's API, on the key's only gallery or else on `default`.
- name: operations
  description: These need no key.
