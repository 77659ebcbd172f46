"""The part of FrontendService with which an admin looks after a store's documents and sources."""

import time
from dataclasses import replace

from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.gate import MAX_REQUEST_BYTES
from citewell.api.wire import names
from citewell.api.wire.documents import read_submission, stored_document, write_readers
from citewell.api.wire.paging import count, make_token, read_offset
from citewell.app.admin import status
from citewell.app.conversation.pins import count_flagged
from citewell.app.documents import inventory, sources, uploads
from citewell_indexer.connectors.files.access_files import read_readers
from citewell_indexer.domain.acl import in_words
from citewell_indexer.domain.documents import Content
from citewell_indexer.domain.sources import Source
from citewell_indexer.errors import FailedPreconditionError, InvalidArgumentError
from citewell_indexer.store.containers import FailedFile
from citewell_indexer.uris import readable
from citewell_proto.v1 import frontend_service_pb2 as pb
from citewell_proto.v1.document_pb2 import Document

_MOST_PROBLEMS = 1000


def upload_document(call: Call, request: pb.UploadDocumentRequest) -> Document:
    name = names.branch(request.parent, "parent")
    if request.document.content.WhichOneof("content"):
        raise InvalidArgumentError("document.content has raw_bytes or a uri. Send the file as data alone.")
    submission = read_submission(request.document, request.document.id, with_content=False)
    submission = replace(submission, content=Content(request.document.content.mime_type, request.data))
    document = uploads.upload_file(
        call.installation,
        name.store_id,
        request.file_name,
        submission,
        call.warn,
        keep_existing=request.keep_existing,
    )
    call.details.append(document.id)
    return stored_document(call.caller, name, document)


def prepare_upload(call: Call, request: pb.PrepareUploadRequest) -> pb.PrepareUploadResponse:
    name, reply = names.branch(request.parent, "parent"), pb.PrepareUploadResponse()
    sized = [(file.file_name, file.size) for file in request.files]
    plans = uploads.plan_uploads(call.installation, name.store_id, sized, MAX_REQUEST_BYTES)
    earlier = [document for plan in plans for document in plan.earlier]
    summaries = iter(inventory.summarise(call.installation, call.caller, name.store_id, earlier))
    for plan in plans:
        messages = [_summary_message(name, next(summaries)) for _ in plan.earlier]
        reply.files.add(earlier=messages, free_name=plan.free_name, error=plan.error)
    return reply


def parse_readers(call: Call, request: pb.ParseReadersRequest) -> pb.ParseReadersResponse:
    names.collection(request.parent, "parent")
    readers = (read_readers(request.text, call.warn),)
    reply = pb.ParseReadersResponse(readers=in_words(readers))
    write_readers(reply.acl_info, readers)
    return reply


def list_document_summaries(
    call: Call, request: pb.ListDocumentSummariesRequest
) -> pb.ListDocumentSummariesResponse:
    name = names.branch(request.parent, "parent")
    size = count(request.page_size, "page_size", 1000, call.warn, default=50)
    scope = f"summaries/{name.store_id}/{request.no_readers}/{request.query}".encode()
    before = read_offset(request.page_token, scope) if request.page_token else None
    found = inventory.list_documents(
        call.installation,
        call.caller,
        name.store_id,
        size + 1,
        before,
        request.query,
        no_readers=request.no_readers,
    )
    return pb.ListDocumentSummariesResponse(
        documents=[_summary_message(name, summary) for summary in found[:size]],
        next_page_token=make_token(str(found[size - 1].document.key), scope) if found[size:] else "",
    )


def get_store_status(call: Call, request: pb.GetStoreStatusRequest) -> pb.StoreStatus:
    state = status.store_status(call.installation, names.store(request.name, "name").store_id, _MOST_PROBLEMS)

    def problem(item: FailedFile) -> pb.StoreStatus.Problem:
        owner = state.owner_of(item)
        return pb.StoreStatus.Problem(
            file=item.name, cause=item.cause, kind=state.kind_of(item), source=owner.name if owner else ""
        )

    return pb.StoreStatus(
        document_count=state.documents,
        chunk_count=state.chunks,
        embedding_backlog=state.backlog,
        importing=state.importing,
        failure_count=state.failure_count,
        failures=map(problem, state.failures),
        partly_read=[{"file": file, "cause": cause} for file, cause in state.gaps],
        out_of_date_count=state.out_of_date,
        sources=map(_source_message, state.sources),
        flagged_pin_count=count_flagged(call.installation, state.store.id),
        skipped_count=state.skipped_count,
        skipped=map(problem, state.skipped),
        no_readers_count=state.closed_count,
        no_readers=[{"file": file, "cause": cause} for file, cause in state.without_readers],
    )


def dismiss_problems(call: Call, request: pb.DismissProblemsRequest) -> Empty:
    store_id = names.store(request.name, "name").store_id
    dismissed = status.dismiss_problems(
        call.installation, store_id, request.file or None, skipped=request.skipped
    )
    call.details.append(request.file or f"{dismissed:,} dismissed")
    return Empty()


def list_sources(call: Call, request: pb.ListSourcesRequest) -> pb.ListSourcesResponse:
    reply = pb.ListSourcesResponse()
    for summary in inventory.list_sources(call.installation, names.store(request.parent, "parent").store_id):
        reply.sources.add(
            status=_source_message(summary.source),
            location=readable(summary.source.location),
            document_count=summary.documents,
            readers=summary.readers,
        )
    return reply


def sync_source(call: Call, request: pb.SourceRequest) -> Empty:
    name = names.source(request.name, "name")
    sources.request_sync(call.installation, name.store_id, name.leaf)
    return Empty()


def delete_source(call: Call, request: pb.SourceRequest) -> Empty:
    name = names.source(request.name, "name")
    if sources.source_in(call.installation, name.store_id, name.leaf).is_running(time.time()):
        raise FailedPreconditionError(f"{name.leaf} is being synced. Remove it when that has ended.")
    sources.remove_source(call.installation, name.leaf, call.warn)
    return Empty()


def _summary_message(name: names.Name, summary: inventory.DocumentSummary) -> pb.DocumentSummary:
    document = summary.document
    return pb.DocumentSummary(
        name=name.of(document),
        path=document.path,
        title=summary.title,
        readers=summary.readers,
        source=summary.source,
        index_time=document.index_time,
        out_of_date=document.out_of_date,
        uploaded=not document.source,
    )


def _source_message(source: Source) -> pb.StoreStatus.Source:
    message = pb.StoreStatus.Source(name=source.name, type=source.type, sync_requested=bool(source.requested))
    now = time.time()
    if run := source.last_run:
        message.last_run.MergeFrom(message.Run(counts=run.counts, error=run.error))
        message.last_run.end_time.FromSeconds(int(run.time))
    if (due := source.next_run(now)) is not None:
        message.next_run_time.FromSeconds(int(due))
    if own := source.permissions:
        message.permissions_stale, message.permissions_error = source.has_stale_permissions(now), own.error
        if own.synced:
            message.permissions_time.FromSeconds(int(own.synced))
    if progress := source.progress:
        counts = message.Progress(done_count=progress.done, total_count=progress.total)
        message.progress.MergeFrom(counts)
        message.progress.interrupted = not source.is_running(now)
        message.progress.start_time.FromSeconds(int(progress.started))
    return message
