import type { WorkActions } from './action.ts';

export const REVIEW_ACTIONS: WorkActions = {};
