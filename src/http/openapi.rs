//! The OpenAPI document, generated from the routes, and the page that shows it.

use axum::Router;
use axum::http::{HeaderValue, Method, header};
use axum::response::Html;
use axum::routing::get;
use swagger_ui_dist::{ApiDefinition, OpenApiSource};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa::OpenApi;
use utoipa::openapi::path::{Operation, PathItem};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use super::problem::{self, Problem};
use super::{auth, keyed_routes, operations, transfers};
use crate::template::Feature;

/// The browser itself then refuses any request to another origin.
const DOCS_POLICY: &str = "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'none'";

/// Its links are relative, so that it works under a proxy's path prefix.
const DOCS_PAGE: &str = r##"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>facespan API</title>
<link rel="stylesheet" href="docs/ui/swagger-ui.css">
<div id="swagger-ui"></div>
<script src="docs/ui/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: new URL("openapi.yaml", location).href, dom_id: "#swagger-ui" });</script>
</html>
"##;

#[derive(OpenApi)]
#[openapi(
    info(title = "facespan"),
    servers((url = ".", description = "Wherever this document is served from")),
    components(schemas(Problem, Feature)),
    tags(
        (name = "galleries", description = "A gallery holds subjects that share one recipe."),
        (name = "subjects", description = "A subject is one person's enrolled images."),
        (name = "matching", description = "Distances are in radians by default; smaller is nearer."),
        (name = "pictures", description = "What is stored of a subject, as PNG files."),
        (name = "access", description = "API keys, and the trail of what they did."),
        (name = "operations", description = "These need no key."),
    )
)]
struct Document;

pub fn openapi_yaml() -> String {
    let mut document = Document::openapi();
    document.merge(keyed_routes().merge(transfers::routes()).into_openapi());
    for (route, item) in &mut document.paths.paths {
        for (method, operation) in operations_of(item) {
            let role = auth::least_role(&method, route).as_str();
            let about = operation.description.take().unwrap_or_default();
            operation.description = Some(format!("{about}\n\nLeast role: `{role}`.").trim_start().to_owned());
            operation.security = Some(vec![SecurityRequirement::new("key", [""; 0])]);
        }
    }
    document.merge(operations::routes().into_openapi());

    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let error = ResponseBuilder::new().description("An error, told by its `code`");
    let error = error.content(problem::CONTENT_TYPE, content).build();
    for (_, operation) in document.paths.paths.values_mut().flat_map(operations_of) {
        let responses = &mut operation.responses.responses;
        responses.insert("default".to_owned(), error.clone().into());
    }

    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("key", bearer);
    document.to_yaml().expect("the document is plain data")
}

fn operations_of(path: &mut PathItem) -> impl Iterator<Item = (Method, &mut Operation)> {
    let PathItem { get, put, post, patch, delete, .. } = path;
    let methods = [Method::GET, Method::PUT, Method::POST, Method::PATCH, Method::DELETE];
    methods.into_iter().zip([get, put, post, patch, delete]).filter_map(|(method, one)| Some((method, one.as_mut()?)))
}

pub fn pages() -> Router {
    let docs = swagger_ui_dist::generate_routes(ApiDefinition {
        uri_prefix: "/docs/ui",
        api_definition: OpenApiSource::Uri("/openapi.yaml"),
        title: Some("facespan API"),
    });
    let policy = HeaderValue::from_static(DOCS_POLICY);
    let yaml = ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml());
    docs.route("/docs", get(Html(DOCS_PAGE)))
        .route_layer(SetResponseHeaderLayer::overriding(header::CONTENT_SECURITY_POLICY, policy))
        .route("/openapi.yaml", get(yaml))
}
